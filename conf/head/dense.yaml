_target_: uavlit.models.heads.dense.DenseHead
_partial_: true
width: 64
dilations: [1, 3]
