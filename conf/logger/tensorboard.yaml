tensorboard:
  _target_: lightning.pytorch.loggers.TensorBoardLogger
  save_dir: ${hydra:runtime.output_dir}
  name: ""
  version: tensorboard
  default_hp_metric: false
