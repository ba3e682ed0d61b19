_target_: uavlit.models.snr.backbones.Cnn2d
kernel: 3 # or 5, 7
channels: [6, 16]
hidden: [120, 84]
rows: ${dataset.imaging.size}
