"""Where a scan's results go."""
