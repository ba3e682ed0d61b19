# @package _global_
defaults:
  - override /backbone: unet
  - override /head: centre_line
  - override /dataset: field
  - override /studies: wideband

task:
  _target_: uavlit.tasks.wideband.WidebandTask
  optimizer: muon # or adamw
  learning_rate: 0.003
  weight_decay: 0.05
  model:
    _target_: uavlit.models.wideband.detector.WidebandDetector
    backbone: ${backbone}
    head: ${head}

trainer:
  max_epochs: 4
