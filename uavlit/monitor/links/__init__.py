"""Grouping emissions into transmitters, and naming them."""
