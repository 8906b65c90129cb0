"""Variants of a tune: how near two are, which lie near one, and where they differ."""
