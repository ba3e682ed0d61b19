# @package _global_
studies:
  _target_: uavlit.experiments.studies.snr.SnrStudies
  records: 200 # a class; it scales every other study too
  thorough: ${thorough}
