# Processes that torchrun or srun starts, on one machine or many. Give them all the same run_dir.
defaults:
  - default
  - _self_

strategy: ddp
devices: 1 # on each machine
num_nodes: 1
