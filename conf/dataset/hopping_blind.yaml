# What a receiver faces: a new fade on every hop, and an unknown gain.
defaults:
  - hopping
  - _self_

_target_: uavlit.data.hopping.HoppingData
link:
  fading: hop
  gain_db: 40
imaging:
  axis: 5
  relative: true
