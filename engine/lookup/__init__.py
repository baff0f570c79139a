"""Translations, their evidence, senses and browsing, as results."""
