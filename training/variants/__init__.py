"""Trains the network that outlines a melody."""
