# @package dataset
_target_: uavlit.data.wideband.SimulatedAir
modulations: {} # your own, by label
train_size: 2560 # tiles of 262,144 samples an epoch
val_size: 200
batch_size: 8
batches_at_once: 32
