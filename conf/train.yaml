defaults:
  - _self_
  # The task chooses these five, unless you do.
  - backbone: null
  - head: null
  - dataset: null
  - fusion: null
  - studies: null
  - pretraining: null
  - trainer: default
  - logger: default
  - task: detection
  - optional task_dataset: ${task}_${dataset} # where a dataset takes another form for a task
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none
  - override hydra/help: uavlit

seed: 0
run_dir: ??? # by default a new folder under logs/; give an unfinished run's to go on with it
device: auto # or cpu, cuda
start_from: null # a checkpoint or shipped name whose weights training starts from
thorough: false # true runs every study after training, as evaluate does

hydra:
  output_subdir: null
  run:
    dir: ${run_dir}
  sweep:
    dir: ${run_dir}
    subdir: ${job_folder:${hydra.overrides.task}}
  job:
    name: train
    config:
      override_dirname:
        exclude_keys: [run_dir]
