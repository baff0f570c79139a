"""The verbs that record what people decide. Of the rankings, only `lexicon` heeds them."""

from collections.abc import Sequence
from itertools import islice

from engine.api.browse import Browse
from engine.files.dictionary import Dictionary
from engine.lookup.browse import word_list
from engine.pack.language import Language
from engine.results.reviews import ImageQuality, Review, ReviewProgress, Standing, Verdict
from engine.review.log import PICTURES, Log
from engine.review.quality import quality_table
from engine.review.standing import standings
from engine.store.points import hex_list
from index_config.errors import InputError
from index_config.matching import Spellings
from index_config.words import spelling, word_fault


class Reviews(Browse):
    def accept(self, word: str, translation: str, source: str, target: str = "en") -> Review:
        """`translation` is right. It need not be indexed."""
        about = {"translation": self._offered(word, translation, source, target)}
        return self._decide(Verdict.ACCEPTED, word, source, target, about)

    def reject(self, word: str, translation: str, source: str, target: str = "en") -> Review:
        about = {"translation": self._offered(word, translation, source, target)}
        return self._decide(Verdict.REJECTED, word, source, target, about)

    def correct(
        self, word: str, translation: str, correction: str, source: str, target: str = "en"
    ) -> Review:
        """Reject `translation` and accept `correction`, which may just respell it."""
        wrong = self._offered(word, translation, source, target)
        if (right := self._offered(word, correction, source, target)) == wrong:
            right = _typed(correction)
        if wrong == right:
            raise InputError(f'"{right}" cannot correct itself. Accept it, or give another word.')
        about = {"translation": wrong, "correction": right}
        return self._decide(Verdict.CORRECTED, word, source, target, about)

    def judge_picture(self, word: str, content_hash: str, lang: str, *, good: bool) -> Review:
        """Whether the picture with this content hash suits the word."""
        language, image = self._reader.language(lang), content_hash.lower()
        if image not in hex_list(language.catalogue.hashes(_slot(language, word))):
            raise InputError(f'"{word}" has no picture with the content hash {content_hash}.')
        verdict = Verdict.GOOD if good else Verdict.BAD
        return self._decide(verdict, word, lang, None, {"content_hash": image})

    def undo_review(self, review_id: str | None = None) -> Review:
        """Take back a decision, by default the latest. Any that it overruled stands again."""
        return self._log().undo(review_id)

    def reviews(self, source: str | None = None, target: str | None = None) -> list[Review]:
        """Decisions, oldest first. Those on pictures belong to every target."""
        targets = (self.language_code(target), PICTURES) if target else ()
        return self._log().read(self.language_code(source) if source else None, *targets)

    def standing(self, word: str, source: str, target: str = "en") -> Standing:
        """What stands of the decisions on a word."""
        language, log = self._reader.language(source), Log(self._records)
        word = language.catalogue.words[_slot(language, word)]
        sides = self.language_code(target), PICTURES
        found = (each for side in sides for each in log.of_word(language.code, side, word))
        return standings(found).get(word, Standing(word))

    def review_progress(
        self, source: str, target: str = "en", *, after: str = "", k: int = 10
    ) -> ReviewProgress:
        """Words wait with the most concrete first. `after` starts past a word, and wraps round."""
        language = self._reader.language(source)
        words, judged = word_list(language).by_concreteness, self._standings(source, target)
        at = next(map(words.index, language.spellings.matching(after)), None) if after else None
        turn = words if at is None else words[at + 1 :] + words[:at]
        indexed = [each for word, each in judged.items() if word in language.catalogue.slots]
        return ReviewProgress(
            words=len(words),
            reviewed=len(indexed),
            translated=sum(bool(each.accepted) for each in indexed),
            waiting=tuple(islice((word for word in turn if word not in judged), k)),
        )

    def reviewed_dictionary(self, source: str, target: str = "en") -> Dictionary:
        """The accepted pairs, as `eval` and `train_reranker` take them."""
        words = sorted(self._standings(source, target).items())
        return Dictionary(tuple((word, other) for word, each in words for other in each.accepted))

    def image_quality(self, lang: str) -> list[ImageQuality]:
        """A row for each bucket, and one for all. A judgement outlives its picture."""
        code = self.language_code(lang)
        reviews = self._log().read(code, PICTURES)
        ratings = {each.word: each.concreteness for each in reviews}
        # A language that has been removed keeps the ratings that it had.
        if not reviews or code in (each.lang for each in self.languages()):
            pack = self._reader.language(code).catalogue
            for word in ratings.keys() & pack.slots.keys():
                ratings[word] = float(pack.concreteness[pack.slots[word]])
        return quality_table(code, list(standings(reviews).values()), ratings)

    def rejected_pictures(self, lang: str) -> list[tuple[str, str]]:
        """Each (word, content hash) judged bad and still indexed, for `remove_pictures`."""
        pack = self._reader.language(lang).catalogue
        return [
            (word, image)
            for word, each in sorted(self._standings(lang, None).items())
            if each.bad and word in pack.slots
            for image in hex_list(pack.hashes(pack.slots[word]))
            if image in each.bad
        ]

    def _log(self) -> Log:
        self._manifest()
        return Log(self._records)

    def _standings(self, source: str, target: str | None) -> dict[str, Standing]:
        """Of translations into `target`, or without one, of pictures."""
        side = PICTURES if target is None else self.language_code(target)
        return standings(self._log().read(self.language_code(source), side))

    def _decide(
        self, verdict: Verdict, word: str, source: str, target: str | None, about: dict[str, str]
    ) -> Review:
        language = self._reader.language(source)
        side = PICTURES if target is None else self._reader.language(target).code
        slot, pack = _slot(language, word), language.catalogue
        word, rating = pack.words[slot], float(pack.concreteness[slot])
        return Log(self._records).add(verdict, language.code, side, word, rating, **about)

    def _offered(self, word: str, translation: str, source: str, target: str) -> str:
        """As a lexicon would spell it, so that to reject "Cat" does not leave "cat" in."""
        language, typed = self._reader.language(target), _typed(translation)
        standing = self.standing(word, source, target)
        judged = standing.accepted + standing.rejected
        known = Spellings({*judged, *language.spellings.matching(typed)}, language.code)
        return _only(typed, known.matching(typed) or [typed])


def _slot(language: Language, word: str) -> int:
    pack = language.catalogue
    return pack.slots[_only(word, [pack.words[slot] for slot in language.find(word)])]


def _only(typed: str, spellings: Sequence[str]) -> str:
    if len(spellings) > 1:
        listed = ", ".join(spellings)
        raise InputError(f'"{typed}" matches several spellings. Give one of them: {listed}.')
    return spellings[0]


def _typed(translation: str) -> str:
    if fault := word_fault(text := spelling(translation)):
        raise InputError(f"That cannot be a translation: {fault}.")
    if "\t" in text or "\0" in text or len(text.splitlines()) > 1:
        raise InputError("A translation is one line of text, without tabs.")
    return text
