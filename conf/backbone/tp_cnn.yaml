_target_: uavlit.models.snr.backbones.TwoPathCnn
kernels: [7, 3]
channels: 8 # a path
fusion: concat # or add
hidden: 64
rows: ${dataset.imaging.size}
