"""Tune families: finding them, keeping them up, and as people see, name and correct them."""
