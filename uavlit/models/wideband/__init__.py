"""The time-frequency detector that finds the emissions in a scan."""
