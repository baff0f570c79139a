"""Builds the pack of drawings and names that the demo ships."""
