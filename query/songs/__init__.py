"""Where the songs on a tape start and end."""
