"""Rules that merge the decisions of several nodes."""
