"""How concrete a word is, from its pictures: 1 is abstract, 5 is a thing one can see and touch."""

from engine.concreteness.dispersion import DispersionRater
from engine.concreteness.prompt_rater import PromptRater
from engine.concreteness.prompts import PROMPTS
from engine.concreteness.rater import HIGHEST_RATING, LOWEST_RATING, Rater

__all__ = ["HIGHEST_RATING", "LOWEST_RATING", "PROMPTS", "DispersionRater", "PromptRater", "Rater"]
