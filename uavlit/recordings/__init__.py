"""The file formats of SDR recordings."""
