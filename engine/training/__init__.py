"""Everything that learns from a dictionary or from ratings."""
