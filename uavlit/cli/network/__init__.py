"""What the commands of a network share."""
