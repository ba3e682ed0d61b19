defaults:
  - multi_signal
  - _self_

_target_: my_parts.UnevenData
scenes:
  modulations:
    SWEEP:
      _target_: my_parts.Sweep
