_target_: uavlit.models.wideband.head.CentreLineHead
_partial_: true
hidden: 32
