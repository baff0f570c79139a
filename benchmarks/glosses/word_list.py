"""Which of WordNet's words name something that a picture can show, and may be offered."""

import math
import re
import tomllib
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from wordfreq import word_frequency

from benchmarks.glosses.wordnet_files import INSTANCE, USAGE, WordnetFiles
from engine.glosses.english import with_article
from engine.glosses.names import Kind

ANIMAL, ARTIFACT, FOOD, OBJECT, PLANT, SUBSTANCE = 5, 6, 13, 17, 20, 27
# The least Zipf frequency of a word in each of WordNet's files.
RAREST = {ANIMAL: 1.5, ARTIFACT: 1.9, FOOD: 1.5, OBJECT: 2.3, PLANT: 1.5, SUBSTANCE: 2.8}
RAREST_ELSEWHERE, RAREST_SYNONYM, RAREST_UNUSED_PHRASE = 2.5, 2.15, 3.3
# The least share of a word's uses that are for things, and the same if its first sense is one.
LEAST_SHARE, LEAST_SHARE_IF_FIRST = 0.05, 0.02
OFFENSIVE_USAGES = ("ethnic slur.1", "disparagement.1", "obscenity.2")
OFFENSIVE = re.compile(r"offensive (term|name|word)|derogat|disparag|obscene|vulgar|pejorat")
ORIGIN_OR_FAITH = re.compile(
    r'^[^"]*(\b[A-Z][a-z]|religio|priest|cleric|clergy|\bmonks?\b|\bnuns?\b|worship|prayer|church)'
)
# What is counted for a name in choices.toml, which WordNet's texts may be too old to use.
USES_OF_CHOSEN = 5


@dataclass(frozen=True)
class Entry:
    word: str
    text: str
    """What follows "a photo of"."""
    kind: Kind
    senses: dict[int, float] = field(default_factory=dict)
    """The share of the word's uses that falls to each sense that a picture can show."""
    uses: int = USES_OF_CHOSEN
    """How often WordNet's tagged texts use it so, and its definitions if it is a phrase."""


class WordList:
    def __init__(self, wordnet: WordnetFiles) -> None:
        self._wordnet = wordnet
        choices = tomllib.loads(Path(__file__).with_name("choices.toml").read_text("utf-8"))
        self._choices = {
            key: {word.replace("_", " ") for word in words.split()}
            for key, words in choices.items()
        }
        self._usages = set(map(wordnet.noun, OFFENSIVE_USAGES))
        self._also, self._never, self._kept, self._delicate = (
            set(map(wordnet.noun, self._choices[key]))
            for key in ("also_under", "never_under", "kept", "delicate_under")
        )
        self._chemical = wordnet.noun("chemical.1")
        self._pairs = Counter(
            " ".join(pair).removesuffix("s")
            for synset in wordnet.nouns.values()
            for pair in pairwise(re.findall(r"[a-z'-]+|[^a-z ]", synset.definition))
        )

    @property
    def seldom_said(self) -> set[str]:
        return self._choices["seldom"]

    def entries(self) -> list[Entry]:
        found = {e.word: e for lemma in list(self._wordnet.senses) if (e := self._thing(lemma))}
        found |= {entry.word.lower(): entry for entry in self._chosen()}
        for word in self._choices["delicate"] & found.keys():
            found[word] = replace(found[word], kind=Kind.DELICATE)
        for word in self._choices["media"]:
            found[word] = replace(found[word], kind=Kind.MEDIUM)
        return [found[word] for word in sorted(found)]

    def _thing(self, lemma: str) -> Entry | None:
        length = len(re.split("[ -]", lemma))
        if length > 3 or not re.fullmatch("[a-z' -]{2,}", lemma):
            return None
        if not (senses := self._senses(lemma)) or self._is_withheld(lemma):
            return None
        pictured = [sense for sense in self._wordnet.senses[lemma] if sense.noun in senses]
        is_first = any(sense.number == 1 for sense in pictured)
        if sum(senses.values()) < (LEAST_SHARE_IF_FIRST if is_first else LEAST_SHARE):
            return None
        synset = self._wordnet.nouns[main := max(senses, key=senses.__getitem__)]
        uses = self._pairs[lemma.removesuffix("s")] + sum(sense.count for sense in pictured)
        leads = synset.lemmas[0] == lemma
        # wordfreq knows only the words of a phrase, so WordNet must vouch for the phrase itself.
        if length == 1:
            rarest = max(RAREST.get(synset.file, RAREST_ELSEWHERE), 0 if leads else RAREST_SYNONYM)
        elif uses >= (4 if synset.file == SUBSTANCE else 1 if leads else 2):
            rarest = RAREST_ELSEWHERE
        elif leads and length == 2 and synset.file in (ARTIFACT, FOOD, ANIMAL):
            rarest = RAREST_UNUSED_PHRASE
        else:
            return None
        if zipf(lemma) < rarest:
            return None
        is_marked = synset.file in (ARTIFACT, FOOD) and ORIGIN_OR_FAITH.search(synset.definition)
        is_delicate = is_marked or not self._delicate.isdisjoint(self._wordnet.ancestors(main))
        kind = Kind.DELICATE if is_delicate else Kind.THING
        return Entry(lemma, with_article(lemma), kind, senses, uses)

    def _senses(self, word: str) -> dict[int, float]:
        senses = self._wordnet.senses.get(word.lower(), [])
        weights = [sense.count + (2 if sense.noun else 0.5) / sense.number for sense in senses]
        return {
            sense.noun: weight / sum(weights)
            for sense, weight in zip(senses, weights, strict=True)
            if sense.noun and self._is_pictured(sense.noun, word)
        }

    def _is_pictured(self, offset: int, word: str) -> bool:
        synset, above = self._wordnet.nouns[offset], self._wordnet.ancestors(offset).keys()
        return (
            word in synset.lemmas
            and (synset.file in RAREST or bool(above & self._also))
            and not synset.targets(INSTANCE)
            and not self._is_offensive(offset)
            and not (synset.file == SUBSTANCE and self._chemical in above)
            and (not above & self._never or bool(above & self._kept))
        )

    def _is_offensive(self, offset: int) -> bool:
        synset = self._wordnet.nouns[offset]
        is_marked = not self._usages.isdisjoint(synset.targets(USAGE))
        return is_marked or bool(OFFENSIVE.search(synset.definition))

    def _is_withheld(self, lemma: str) -> bool:
        return lemma not in self._choices["innocent"] and (
            lemma in self._choices["never_alone"]
            or lemma in self._choices["surnames"]
            or any(
                part in self._choices["never"] or part.removesuffix("s") in self._choices["never"]
                for part in (lemma, *re.findall("[a-z]+", lemma))
            )
            or any(s.noun and self._is_offensive(s.noun) for s in self._wordnet.senses[lemma])
        )

    def _chosen(self) -> list[Entry]:
        """Where a word is in two of the lists, the later one counts."""
        choices = self._choices
        verbs = [each.split(":") for each in choices["actions"]]
        verbs += [[word, word] for word in choices["activities"]]
        nouns = (("things", Kind.THING), ("clothes", Kind.PERSONAL), ("body", Kind.PERSONAL))
        return [
            *(Entry(word, f"something {word}", Kind.QUALITY) for word in choices["qualities"]),
            *(Entry(word, f"the colour {word}", Kind.COLOUR) for word in choices["colours"]),
            *(Entry(word, f"someone who is {word}", Kind.FEELING) for word in choices["feelings"]),
            *(Entry(word, f"someone {doing}", Kind.ACTION) for word, doing in verbs),
            *(
                Entry(word, with_article(word), kind, self._senses(word))
                for key, kind in nouns
                for word in choices[key]
            ),
            *(Entry(word, with_article(word), Kind.PERSON) for word in choices["people"]),
        ]


def zipf(word: str) -> float:
    """Counts the plural too: things such as grapes seldom come alone."""
    single = word_frequency(word, "en", minimum=1e-9)
    plural = word_frequency(f"{word}s", "en") if len(word) > 2 else 0
    return math.log10(single + min(plural, 3 * single)) + 9
