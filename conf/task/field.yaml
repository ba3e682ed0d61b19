# @package _global_
defaults:
  - override /backbone: field_net
  - override /dataset: field
  - override /studies: field

task:
  _target_: uavlit.tasks.field.FieldTask
  optimizer: muon # or adamw
  learning_rate: 0.003
  weight_decay: 0.05
  model:
    _target_: uavlit.models.field.FieldModel
    backbone: ${backbone}
    hidden: 128

trainer:
  max_epochs: 4
