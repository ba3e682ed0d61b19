_target_: uavlit.models.backbones.dilated.Dilated
fine_width: 48
width: 64
dilations: [1, 2, 4, 8]
