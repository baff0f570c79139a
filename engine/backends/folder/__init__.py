"""An index in a folder, through Qdrant Edge."""
