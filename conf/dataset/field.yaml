_target_: uavlit.data.field.FieldData
train_size: 32000 # single emissions an epoch
val_size: 2000
test_size: 300 # whole scenes of 262,144 samples
batch_size: 128
batches_at_once: 4
num_workers: 0
