"""Staff notation: the engraving of MusicXML, and what of a score may be shown to whom."""
