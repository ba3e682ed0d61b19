"""Scores, as torchmetrics."""
