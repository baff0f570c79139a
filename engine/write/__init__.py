"""Changing an index: one writer at a time, and a journal that lets the next finish its work."""
