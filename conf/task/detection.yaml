# @package _global_
defaults:
  - override /backbone: dilated
  - override /head: dense
  - override /dataset: multi_signal
  - override /fusion: consensus
  - override /studies: detection

task:
  _target_: uavlit.tasks.detection.DetectionTask
  optimizer: muon # or adamw, which needs about twice the steps
  learning_rate: 0.005
  weight_decay: 0.01
  model:
    _target_: uavlit.models.detector.Detector
    backbone: ${backbone}
    head: ${head}
    labels: ${oc.dict.keys:dataset.scenes.modulations}

default_epochs:
  dilated: 4 # it learns faster than other backbones, which get 7

trainer:
  max_epochs: ${oc.select:default_epochs.${hydra:runtime.choices.backbone},7}
