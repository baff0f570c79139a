"""Naming what a word's pictures show, through the model's text tower. A lookup needs no model."""

from engine.glosses.english import english_digest, english_names, shipped_names
from engine.glosses.glosser import Gloss, Glosser
from engine.glosses.names import Names
from engine.glosses.own import own_names, reads_any_language

__all__ = [
    "Gloss",
    "Glosser",
    "Names",
    "english_digest",
    "english_names",
    "own_names",
    "reads_any_language",
    "shipped_names",
]
