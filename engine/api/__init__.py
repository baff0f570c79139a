"""`Index`, with a file for each kind of verb."""
