_target_: uavlit.models.backbones.complex_conv.ComplexConv
stages: [[8], [16], [32], [40, 40]] # the convolutions' complex widths; each stage ends in a pooling
activation: crelu # or modrelu, which ignores carrier phase but learns less
