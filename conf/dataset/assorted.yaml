# For task=blind_snr: it learns from signals of every kind, and is tested on hopping_blind.
defaults:
  - hopping_blind
  - _self_

_target_: uavlit.data.assorted.AssortedData
link_share: 0.15
train_size: 200000
val_size: 4000
batch_size: 512
fixed: true # a record's floors take far longer to work out than to learn from
