"""Scoring an index against a gold dictionary."""
