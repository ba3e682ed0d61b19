"""Deterministic, batched modulators: symbols or a message in, `[batch, samples]` of baseband out, at no set power.

Parameters are `[batch, 1]` columns. Frequencies and symbol rates are in cycles a sample, and durations in samples.
Every dataset is a distribution over these arguments.
"""
