defaults:
  - multi_signal
  - _self_

_target_: uavlit.data.scenes.SingleSignalData
train_size: 18000 # with validation, 4,000 a class
val_size: 2000
fixed: true
