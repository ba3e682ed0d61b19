_target_: uavlit.models.wideband.unet.UNet
width: 16 # the layers have 2 to 5 times as many channels
