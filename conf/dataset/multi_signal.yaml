_target_: uavlit.data.scenes.MultiSignalData
train_size: 32000 # scenes an epoch
val_size: 3000
batch_size: 64
fixed: false # true keeps one training set, as the paper does
batches_at_once: 1 # more keep a GPU busier
num_workers: 0
snrs_db: [-12, -10, -8, -6, -4, -2, 0, 2, 4, 6, 10, 14, 20] # for training and validation

# Frequencies are in cycles a sample.
scenes:
  _target_: uavlit.signals.scenes.SceneGenerator
  max_signals: 4
  carrier: [0.07, 0.43]
  modulations:
    ASK:
      _target_: uavlit.signals.modulations.Ask
      symbol_samples: [81.92, 204.8]
      levels: [10, 15, 20, 25]
    FSK:
      _target_: uavlit.signals.modulations.Fsk
      symbol_samples: [81.92, 204.8]
      spacing: [0.04, 0.08]
    QAM:
      _target_: uavlit.signals.modulations.Qam
      symbol_samples: [81.92, 204.8]
      side: 4
    DSB:
      _target_: uavlit.signals.modulations.Dsb
      highest: [0.005, 0.007]
    SSB:
      _target_: uavlit.signals.modulations.Ssb
      highest: [0.005, 0.007]
