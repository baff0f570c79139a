"""ImageNet's synsets in any language of the Open Multilingual Wordnet (Alsudais 2020)."""

from engine.wordnet.synsets import read_counts, read_synsets
from engine.wordnet.wordnet import Coverage, Label, Tally, Wordnet

__all__ = ["Coverage", "Label", "Tally", "Wordnet", "read_counts", "read_synsets"]
