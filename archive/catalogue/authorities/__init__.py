"""Places and people: records with many names, to which typed values are linked."""
