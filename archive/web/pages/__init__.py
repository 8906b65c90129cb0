"""The site's pages. Each takes a `PageRequest`, calls the API, and runs in a thread of its lane."""
