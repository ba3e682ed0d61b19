# @package _global_
# The shipped detector: the default architecture on a long schedule, for a GPU.
dataset:
  train_size: 2048000
  val_size: 16384
  batch_size: 2048
  batches_at_once: 8
  # At -40 dB it learns that noise alone holds nothing.
  snrs_db: [-40, -18, -14, -12, -10, -10, -8, -8, -6, -6, -4, -4, -2, 0, 0, 2, 4, 6, 8, 10, 14, 20, 35]
  scenes:
    power_spread_db: 1.0 # so that it does not count on exactly equal powers
task:
  learning_rate: 0.004
  weight_decay: 0.03
trainer:
  max_epochs: 8
  precision: bf16-mixed
  log_every_n_steps: 100
