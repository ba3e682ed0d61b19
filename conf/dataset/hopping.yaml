# Closest to the two-path paper: one fade a record, and a signal power of 1.
_target_: uavlit.data.hopping.HoppingData
train_size: 16000 # records an epoch
val_size: 1000
batch_size: 16
fixed: false # true keeps one training set, as the paper does; a record takes 200 kB
num_workers: 0

# The paper's 41 classes. hopping_21 and hopping_blind_21 keep only the whole numbers.
classes_db: [
  -10, -9, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
  -8.4, -8.2, -5.8, -5.6, -5.4, -5.2, -2.8, -2.6, -2.4, -2.2, 2.2, 2.4, 2.6, 2.8, 5.2, 5.4, 5.6, 5.8, 8.2, 8.4,
]

# Times are in samples, and frequencies in cycles a sample.
link:
  _target_: uavlit.signals.hopping.HoppingGenerator
  hops: 49
  dwell: 1024
  channels: 49
  lowest_carrier: 0.05
  channel_spacing: 0.008333333333333333
  modulation: msk # or fsk, qpsk, qam16
  symbol_samples: 128
  fading: record # or hop, none
  gain_db: 0

imaging:
  _target_: uavlit.models.snr.imaging.Imaging
  kind: time # or spectrum, toeplitz
  axis: 16
  relative: false
  size: 128
