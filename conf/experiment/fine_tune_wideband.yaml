# @package _global_
# Adapt the shipped detector to your recordings: train.py experiment=fine_tune_wideband dataset.path=FOLDER
defaults:
  - override /task: wideband
  - override /dataset: recordings

start_from: wideband
task:
  learning_rate: 0.0005
