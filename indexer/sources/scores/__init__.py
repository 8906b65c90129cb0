"""Readers of scores. ABC and kern are turned into MusicXML, and that alone is played and drawn."""
