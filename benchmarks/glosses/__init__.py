"""Glosses: the script that builds the shipped list, and the measurements of it."""
