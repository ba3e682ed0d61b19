"""LightningDataModules around the generators."""
