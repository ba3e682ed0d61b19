# @package _global_
# The shipped field model: the default architecture on a long schedule, for a GPU.
defaults:
  - override /task: field

dataset:
  train_size: 1024000
  val_size: 8192
  batch_size: 1024
  batches_at_once: 8
task:
  learning_rate: 0.004
trainer:
  max_epochs: 10
  precision: bf16-mixed
  benchmark: true
  log_every_n_steps: 100
