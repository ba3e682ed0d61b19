# @package dataset
_target_: uavlit.data.recorded_air.RecordedAir
train_size: 1280 # tiles of 262,144 samples an epoch
val_size: 100
batch_size: 8
batches_at_once: 32
