_target_: uavlit.models.backbones.vgg.Cldnn
stages: [[16], [32], [48, 48], [64, 64]] # the convolutions' widths; each stage ends in a pooling
hidden: null # LSTM units in each direction; by default half the last width
