defaults:
  - csv
  - _self_

wandb:
  _target_: lightning.pytorch.loggers.WandbLogger
  save_dir: ${hydra:runtime.output_dir}
  project: uavlit
  name: ${basename:${hydra:runtime.output_dir}}
  group: ${basename:${run_dir}} # the jobs of a sweep share it
  offline: false
