"""Spellings, words and dates as people type them. Pure functions."""
