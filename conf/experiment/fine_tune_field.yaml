# @package _global_
# Adapt the shipped field model to your recordings: train.py experiment=fine_tune_field dataset.path=FOLDER
defaults:
  - override /task: field
  - override /dataset: recordings

start_from: field
task:
  learning_rate: 0.001
