# @package _global_
# The shipped field model: the default architecture on a longer schedule.
defaults:
  - override /task: field

dataset:
  train_size: 102400
trainer:
  max_epochs: 8
  precision: bf16-mixed
  log_every_n_steps: 100
