"""Hydra runs: training, evaluation and sweeps."""
