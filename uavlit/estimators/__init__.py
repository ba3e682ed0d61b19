"""Noise floors and SNR."""
