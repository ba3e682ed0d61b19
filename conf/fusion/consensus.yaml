# Overlapping decisions pool their odds. This is what uavlit.fuse does.
_target_: uavlit.fusion.consensus.Consensus
nodes: 6
bagging: null  # all nodes share one model; or the share of the training set for each node's own
