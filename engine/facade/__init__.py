"""The verbs of `Index`, a file for each kind of work."""
