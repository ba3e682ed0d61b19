"""Finding emissions in time and frequency. `scanner.Scanner` is the way in; docs/finding.md explains the method."""
