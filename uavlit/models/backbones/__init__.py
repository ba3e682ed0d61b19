"""Feature extractors for the detector."""
