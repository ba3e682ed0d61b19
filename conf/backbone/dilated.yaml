_target_: uavlit.models.backbones.dilated.Dilated
fine_width: 64
width: 80
dilations: [1, 2, 4, 8]
