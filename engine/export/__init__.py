"""Writing what an index holds to files for other tools."""
