"""Several receivers: fusing their decisions, from files or live over MQTT."""
