"""Questions asked of an open archive, answered with items of its catalogue."""
