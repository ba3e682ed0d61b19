# The paper's first stage: the backbone learns to classify single signals.
task:
  _target_: uavlit.tasks.detection.PretrainingTask
  learning_rate: 0.001
  model:
    _target_: uavlit.models.classifier.SignalClassifier
    backbone: ${backbone}
    labels: ${task.model.labels}

dataset:
  _target_: uavlit.data.scenes.SingleSignalData
  train_size: 18000 # with validation, 4,000 a class
  val_size: 2000
  batch_size: ${dataset.batch_size}
  fixed: true
  snrs_db: ${dataset.snrs_db}
  scenes: ${dataset.scenes}

trainer:
  max_epochs: 2
