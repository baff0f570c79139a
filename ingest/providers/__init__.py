"""Image search services."""
