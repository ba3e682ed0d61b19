_target_: uavlit.models.snr.classifier.LinearClasses
_partial_: true
