# @package _global_
defaults:
  - override /backbone: dilated
  - override /head: dense
  - override /dataset: multi_signal
  - override /fusion: consensus
  - override /studies: detection

task:
  _target_: uavlit.tasks.detection.DetectionTask
  learning_rate: 0.003
  weight_decay: 0.01
  model:
    _target_: uavlit.models.detector.Detector
    backbone: ${backbone}
    head: ${head}
    labels: ${oc.dict.keys:dataset.scenes.modulations}

trainer:
  max_epochs: 4
