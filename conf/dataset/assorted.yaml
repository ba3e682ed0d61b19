# For task=blind_snr: it learns from signals of every kind, and is tested on hopping_blind.
defaults:
  - hopping_blind
  - _self_

_target_: uavlit.data.assorted.AssortedData
link_share: 0.15
train_size: 1000000
val_size: 10000
batch_size: 2048
fixed: true # a record's floors take far longer to work out than to learn from
