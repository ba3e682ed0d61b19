# A Slurm job for each job of the sweep. Needs uavlit[slurm], and run_dir on a disk that the nodes share.
defaults:
  - submitit_slurm

partition: null
timeout_min: 240
cpus_per_task: 4
gpus_per_node: 1
mem_gb: 16
max_num_timeout: 3 # a job that runs out of time is queued again, and goes on from its last epoch
