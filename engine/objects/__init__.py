"""Listing a corpus's words for physical objects (Bergsma and Van Durme 2011)."""
