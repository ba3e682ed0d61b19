defaults:
  - train
  - _self_

checkpoint: null # a path, or a shipped name: detector, field, snr
thorough: true

hydra:
  job:
    name: evaluate
