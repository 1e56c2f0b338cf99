"""Other scanners' results, read from SARIF and held against the files like any claim."""
