"""Classifiers trained on an archive's own catalogue."""
