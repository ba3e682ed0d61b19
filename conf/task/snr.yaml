# @package _global_
defaults:
  - override /backbone: tp_cnn
  - override /head: ordered_classes
  - override /dataset: hopping
  - override /studies: snr

task:
  _target_: uavlit.tasks.snr.SnrTask
  learning_rate: 0.003
  weight_decay: 0.0
  model:
    _target_: uavlit.models.snr.classifier.SnrClassifier
    imaging: ${dataset.imaging}
    backbone: ${backbone}
    head: ${head}
    classes_db: ${dataset.classes_db}

trainer:
  max_epochs: 10
