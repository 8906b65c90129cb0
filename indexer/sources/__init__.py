"""Readers of the files that people bring: sound, MIDI, scores, pitch tracks and delimited text."""
