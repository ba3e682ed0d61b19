# submitit's stand-in for Slurm, to try a sweep on this machine. Needs uavlit[slurm].
defaults:
  - submitit_local

timeout_min: 240
