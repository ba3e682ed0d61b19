# The paper's fusion: bagged models, and a vote in each of 16 sections.
_target_: uavlit.fusion.vote.Vote
nodes: 6
threshold: 3  # the least number of votes
bagging: 0.6  # the share of the training set for each node's own model; null for one shared model
