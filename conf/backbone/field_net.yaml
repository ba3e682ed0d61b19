_target_: uavlit.models.field.FieldNet
width: 16 # the layers have 2 to 12 times as many channels
