"""Scanning, links, nodes and the centre."""
