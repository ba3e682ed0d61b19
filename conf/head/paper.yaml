_target_: uavlit.models.heads.paper.PaperHead
_partial_: true
hidden: 256
box_weight: 5.0
empty_weight: 0.5
