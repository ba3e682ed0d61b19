defaults:
  - train
  - _self_

checkpoint: null # a path, or a shipped name: detector, field, snr, wideband
thorough: true

hydra:
  job:
    name: evaluate
