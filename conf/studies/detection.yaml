# @package _global_
studies:
  _target_: uavlit.experiments.studies.detection.DetectionStudies
  scenes: 3000  # for each SNR; it scales every other study too
  thorough: ${thorough}
  table_snrs_db: [10, 6, 0, -6, -10, -18]
  snrs_db: [-20, -18, -16, -14, -12, -10, -8, -6, -4, -2, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20]
  mixed_snrs_db: [-8, -6, -4, -2, 0, 2, 4, 6]
  single_signal_share: 0.0667  # of `scenes`, for each class and SNR: the paper's 200
  least_precision: 0.9  # for the study by number of signals

fusion_studies:
  _target_: uavlit.experiments.studies.fusion.FusionStudies
  scenes: ${studies.scenes}
  thorough: ${thorough}
  snrs_db: ${studies.mixed_snrs_db}  # drawn for each node and scene
  side_share: 0.3334  # of `scenes`, for each node count and shadowing level
  node_counts: [1, 2, 3, 4, 6, 12, 24, 50]
  shadowing_db: [0, 4, 8, 12]
  least_sent: [0.05, 0.2, 0.4, 0.6, 0.8, 0.9]
