# @package _global_
# The default detector on a schedule as long as the shipped one's.
defaults:
  - override /task: wideband

dataset:
  train_size: 10240
  num_workers: 1
task:
  learning_rate: 0.002
trainer:
  max_epochs: 24
  precision: bf16-mixed
  log_every_n_steps: 200
