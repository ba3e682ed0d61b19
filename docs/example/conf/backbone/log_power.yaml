_target_: my_parts.LogPower
width: 32
