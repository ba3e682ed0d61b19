"""The offline HTML report of a scan."""
