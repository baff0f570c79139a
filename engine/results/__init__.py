"""What the verbs of `Index` return."""
