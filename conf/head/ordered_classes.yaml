_target_: uavlit.models.snr.classifier.OrderedClasses
_partial_: true
