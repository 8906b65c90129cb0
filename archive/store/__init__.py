"""The tables. Each has one module here that reads and writes it; nothing else holds SQL."""
