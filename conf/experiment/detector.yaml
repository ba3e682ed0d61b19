# @package _global_
# The shipped detector: the default architecture on a longer schedule.
dataset:
  train_size: 256000
  val_size: 6000
  batch_size: 128
  # At -40 dB it learns that noise alone holds nothing.
  snrs_db: [-40, -18, -14, -12, -10, -10, -8, -8, -6, -6, -4, -4, -2, 0, 0, 2, 4, 6, 8, 10, 14, 20, 35]
  scenes:
    power_spread_db: 1.0 # so that it does not count on exactly equal powers
task:
  optimizer: adamw
  learning_rate: 0.004
  weight_decay: 0.03
trainer:
  max_epochs: 8
  log_every_n_steps: 100
