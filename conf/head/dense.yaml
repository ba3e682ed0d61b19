_target_: uavlit.models.heads.dense.DenseHead
_partial_: true
width: 80
dilations: [1, 2, 4]
