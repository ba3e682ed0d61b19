# Your annotated SigMF recordings, for task=field and task=wideband. Each file goes whole to one split.
_target_: uavlit.data.recordings.RecordingsData
path: ??? # a folder, or one recording
labels: {} # what your own labels mean, as in +dataset.labels.droneid=OFDM; null leaves one out
val_share: 0.2 # of the files
test_share: 0.2 # 1 evaluates a model on all of them
simulated_share: 0.5 # of each training batch, so that other classes are not forgotten
train_size: 4000 # emissions an epoch, drawn from the annotations again and again
val_size: 1 # it becomes the number of annotations in the validation files
batch_size: 64
num_workers: 0
