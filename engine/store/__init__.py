"""Qdrant, the record of every (word, image) pair, behind one small interface."""
