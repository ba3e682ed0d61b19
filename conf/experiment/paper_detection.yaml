# @package _global_
# The paper's recipe at full size, for backbone=cnn, cldnn or complex_conv.
defaults:
  - override /backbone: cnn
  - override /head: paper
  - override /pretraining: single_signal

backbone:
  stages: [[64, 64], [128, 128], [256, 256, 256], [512, 512, 512], [512, 512, 512]]
head:
  hidden: 2048
dataset:
  fixed: true
  snrs_db: [-8, -6, -4, -2, 0, 2, 4, 6]
task:
  optimizer: adamw
  learning_rate: 0.0003
trainer:
  max_epochs: 30
pretraining:
  task:
    learning_rate: 0.0003
  trainer:
    max_epochs: 5
