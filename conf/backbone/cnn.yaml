_target_: uavlit.models.backbones.vgg.Cnn
stages: [[16], [32], [48, 48], [64, 64]] # the convolutions' widths; each stage ends in a pooling
