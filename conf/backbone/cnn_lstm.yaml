_target_: uavlit.models.snr.backbones.CnnLstm
taps: 32
channels: 32
steps: 49
hidden: 64
