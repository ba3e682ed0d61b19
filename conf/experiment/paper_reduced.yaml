# @package _global_
# The paper's recipe at an eighth of its width and 12 of its 30 epochs: what `uavlit reproduce` runs by default.
defaults:
  - paper_detection

backbone:
  stages: [[8, 8], [16, 16], [32, 32, 32], [64, 64, 64], [64, 64, 64]]
head:
  hidden: 256
task:
  learning_rate: 0.002
  weight_decay: 1.0  # the training set is fixed, and less lets the dense layer learn it by heart
trainer:
  max_epochs: 12
pretraining:
  task:
    learning_rate: 0.002
  trainer:
    max_epochs: 2
