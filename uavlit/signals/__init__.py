"""Batched waveforms, channels and scenes, in plain torch."""
