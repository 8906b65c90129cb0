"""The outline of a melody: what its variants have in common, step by step."""
