# Several GPUs of one machine, or several CPU processes.
defaults:
  - default
  - _self_

strategy: ddp_spawn
devices: 2
