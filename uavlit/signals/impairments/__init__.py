"""Deterministic, batched impairments of complex `[..., samples]` signals: a file for each physical effect.

Parameters are numbers or `[..., 1]` columns. Frequencies are in cycles a sample.
"""
