# @package _global_
studies:
  _target_: uavlit.experiments.studies.wideband.WidebandStudies
