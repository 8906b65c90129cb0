"""The hum of the mains, which tells the speed at which a tape was copied."""
