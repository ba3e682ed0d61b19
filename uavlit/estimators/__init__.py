"""Classical SNR estimators."""
