# @package _global_
# Makes the shipped model `snr`.
defaults:
  - override /dataset: assorted
  - override /studies: snr

task:
  _target_: uavlit.tasks.blind_snr.BlindSnrTask
  learning_rate: 0.003
  weight_decay: 0.15
  model:
    _target_: uavlit.models.snr.blind.BlindSnr
    width: 128
    depth: 2

trainer:
  max_epochs: 25
  check_val_every_n_epoch: ${trainer.max_epochs}
