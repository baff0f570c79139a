"""Where an index lives: in a folder with embedded Qdrant, or on a Qdrant server."""
