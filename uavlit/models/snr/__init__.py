"""Networks that estimate SNR."""
