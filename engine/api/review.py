"""The verbs that record what people decide. Of the rankings, only `lexicon` heeds them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TypedDict, Unpack

from engine.api.prune import Prune
from engine.entries.text import one_line
from engine.files.dictionary import Dictionary
from engine.lookup.headwords import Headwords, board, headwords, only
from engine.lookup.progress import review_progress
from engine.results.entries import WordSense
from engine.results.reviews import (
    ImageQuality,
    Review,
    ReviewChanges,
    ReviewProgress,
    Standing,
    Verdict,
)
from engine.review.log import PICTURES, Log, is_review_id
from engine.review.quality import quality_table
from engine.review.standing import sense_standings, standings, together, without_pictures
from engine.store.versions import versions
from index_config.errors import InputError, UnknownLanguageError, UnknownWordError
from index_config.manifest import FORMAT_VERSION
from index_config.matching import Spellings
from index_config.schema import content_hash as digest
from index_config.words import spelling


class Signature(TypedDict, total=False):
    """Who decides, and how.

    `reviewer` is a name. Reviewers who differ leave a thing disputed, until one of them changes
    their verdict or someone decides with `settle`, which overrules the others. `request_id` is any
    text that the caller makes up for this one decision: however often it is sent, it is stored
    once, and `withdraw_review` takes it back.
    """

    reviewer: str
    request_id: str
    settle: bool


class Reviews(Prune):
    """`sense` is a sense's id, label or number. It may be left out if the word has only one."""

    def accept(
        self,
        word: str,
        translation: str,
        source: str,
        target: str = "en",
        *,
        sense: str | int | None = None,
        **signature: Unpack[Signature],
    ) -> Review:
        """`translation` is right. Neither it nor its language need be indexed.

        A reviewer who repeats a verdict gets their earlier decision back.

        >>> decision = index.accept("rumah", "home", "id")
        >>> index.standing("rumah", "id").accepted
        ('home',)
        >>> undone = index.undo_review(decision.id)
        """
        return self._judge(Verdict.ACCEPTED, word, [translation], source, target, sense, signature)

    def reject(
        self,
        word: str,
        translation: str,
        source: str,
        target: str = "en",
        *,
        sense: str | int | None = None,
        **signature: Unpack[Signature],
    ) -> Review:
        return self._judge(Verdict.REJECTED, word, [translation], source, target, sense, signature)

    def correct(
        self,
        word: str,
        translation: str,
        correction: str,
        source: str,
        target: str = "en",
        *,
        sense: str | int | None = None,
        **signature: Unpack[Signature],
    ) -> Review:
        """Reject `translation` and accept `correction`, which may just respell it.

        It replaces the reviewer's earlier correction of the same translation.
        """
        typed = [translation, correction]
        return self._judge(Verdict.CORRECTED, word, typed, source, target, sense, signature)

    def judge_picture(
        self,
        word: str,
        content_hash: str,
        lang: str,
        *,
        good: bool,
        **signature: Unpack[Signature],
    ) -> Review:
        """Whether the picture with this content hash suits the word."""
        if stored := self._log().answer(_request_id(signature.get("request_id", ""))):
            return stored
        entries, word = self._headword(word, lang)
        sense = entries.holder(word, content_hash)
        draft = _draft(Verdict.GOOD if good else Verdict.BAD, entries, word, sense, signature)
        return self._writable_log().add(replace(draft, content_hash=content_hash.lower()))

    def undo_review(self, review_id: str | None = None) -> Review:
        """Take back a decision, by default the latest. Any that it overruled stands again."""
        return self._writable_log().undo(review_id)

    def withdraw_review(self, request_id: str) -> Review | None:
        """Take back the decision with this `request_id`, or this id. It is safe to repeat.

        None means that there was nothing to take back. If the decision has yet to arrive, it will
        be refused.
        """
        return self._writable_log().withdraw(one_line(request_id, "a request's id"))

    def reviews(self, source: str | None = None, target: str | None = None) -> list[Review]:
        """Decisions, oldest first. Those on pictures belong to every target."""
        targets = (self.language_code(target), PICTURES) if target else ()
        log = self._log()
        if not source:
            return log.read(None, *targets)
        return list(board(self._reader, self.language_code(source)).reviews(*targets))

    def standing(
        self, word: str, source: str, target: str = "en", *, sense: str | int | None = None
    ) -> Standing:
        """What stands of the decisions on one sense of a word, or on all of them together."""
        entries, word = self._headword(word, source)
        found = self._sense_standings(entries, word, self.language_code(target))
        if sense is None:
            return together(word, found)
        return found[entries.sense(word, sense).number - 1]

    def standings(self, word: str, source: str, target: str = "en") -> tuple[Standing, ...]:
        """As `standing`, for each of the word's senses in order."""
        return self._sense_standings(*self._headword(word, source), self.language_code(target))

    def review_progress(
        self,
        source: str,
        target: str = "en",
        *,
        after: str = "",
        k: int = 10,
        skip: Collection[str] = (),
    ) -> ReviewProgress:
        """Words wait with the most concrete first. `after` starts past a word, and wraps round.

        `skip` names words that others are working on.
        """
        entries = headwords(self._reader, source)
        sides = self.language_code(target), PICTURES
        judged, pictures = map(board(self._reader, entries.code).standings, sides)
        passed = [skip] if isinstance(skip, str) else skip
        return review_progress(entries, judged, pictures, after, passed, k)

    def review_changes(
        self, source: str, target: str = "en", *, since: str = "", words: Iterable[str] = ()
    ) -> ReviewChanges:
        """Whether any decision, entry or picture of `source` has changed since an earlier call,
        and if so the standings of `words`. It is cheap enough to ask every second.

        A word that has been removed has no standing.
        """
        self._manifest()
        code = self.language_code(source)
        state = sorted(versions(self._records, code).items())
        if language := self._pictured(code):
            state.append((language.catalogue.content, b""))
        if (cursor := digest(repr(state).encode()).hex()) == since:
            return ReviewChanges(cursor, False)
        found: list[Standing] = []
        for word in [words] if isinstance(words, str) else words:
            with suppress(UnknownWordError, UnknownLanguageError):
                found += self.standings(word, code, target)
        return ReviewChanges(cursor, True, tuple(found))

    def reviewed_dictionary(self, source: str, target: str = "en") -> Dictionary:
        """The accepted pairs, as `eval` and `train_reranker` take them."""
        words = sorted(self._standings(source, target).items())
        return Dictionary(tuple((word, other) for word, each in words for other in each.accepted))

    def image_quality(self, lang: str) -> list[ImageQuality]:
        """A row for each bucket, and one for all. A judgement outlives its picture."""
        self._manifest()
        code, entries = self.language_code(lang), None
        own = board(self._reader, code)
        reviews, judged = own.reviews(PICTURES), own.standings(PICTURES)
        try:
            entries = headwords(self._reader, code)
        except UnknownLanguageError:
            if not reviews:
                raise

        def table() -> list[ImageQuality]:
            # A word that has been removed keeps the rating that it had.
            ratings = {each.word: each.concreteness or 0 for each in reviews}
            ratings |= {w: now for w in ratings if entries and (now := entries.concreteness(w))}
            words = [senses[""] for word, senses in judged.items() if word in ratings]
            return quality_table(code, words, ratings)

        return list(self._reader.derived.get((ImageQuality, code), table, (entries, judged)))

    def _log(self) -> Log:
        self._manifest()
        return Log(self._records)

    def _writable_log(self) -> Log:
        """An older release must not take these decisions for its own, so the format goes up."""
        if self._manifest().format_version < FORMAT_VERSION:
            with self._writing():
                pass
        return Log(self._records)

    def _standings(self, source: str, target: str | None) -> dict[str, Standing]:
        """By word: of translations into `target`, or without one, of pictures."""
        side = PICTURES if target is None else self.language_code(target)
        return standings(self._log().read(self.language_code(source), side))

    def _sense_standings(self, entries: Headwords, word: str, target: str) -> tuple[Standing, ...]:
        log, senses = Log(self._records), entries.senses(word)
        reviews = [r for side in (target, PICTURES) for r in log.of_word(entries.code, side, word)]
        found = sense_standings(word, reviews)
        indexed = set(entries.pictures(word))

        def of(sense: WordSense) -> Standing:
            own = found.get(sense.id, Standing(word, sense=sense.id))
            others = indexed.difference(sense.pictures)
            return together(word, [own, without_pictures(found.get("", own), others)])

        return tuple(map(of, senses))

    def _judge(
        self,
        verdict: Verdict,
        word: str,
        typed: list[str],
        source: str,
        target: str,
        named: str | int | None,
        signature: Signature,
    ) -> Review:
        if stored := self._log().answer(_request_id(signature.get("request_id", ""))):
            return stored
        (entries, word), code = self._headword(word, source), self.language_code(target)
        sense = entries.sense(word, named)
        standing = self._sense_standings(entries, word, code)[sense.number - 1]
        translation, correction = self._offered(typed[0], standing, code), ""
        if verdict == Verdict.CORRECTED:
            if (correction := self._offered(typed[1], standing, code)) == translation:
                correction = spelling(typed[1])
            if correction == translation:
                raise InputError(
                    f'"{correction}" cannot correct itself. Accept it, or give another word.'
                )
        draft = _draft(verdict, entries, word, sense, signature)
        draft = replace(draft, target=code, translation=translation, correction=correction)
        return self._writable_log().add(draft)

    def _offered(self, translation: str, standing: Standing, target: str) -> str:
        """As a lexicon would spell it, so that to reject "Cat" does not leave "cat" in."""
        typed = one_line(translation, "a translation")
        judged = {*standing.accepted, *standing.rejected, *standing.disputed}
        if language := self._pictured(target):
            judged.update(language.spellings.matching(typed))
        return only(typed, Spellings(judged, target).matching(typed) or [typed])


def _draft(
    verdict: Verdict, entries: Headwords, word: str, sense: WordSense, signature: Signature
) -> Review:
    return Review(
        id="",
        time="",
        verdict=verdict.value,
        source=entries.code,
        word=word,
        concreteness=entries.concreteness(word),
        sense=sense.id,
        reviewer=one_line(signature.get("reviewer", ""), "a reviewer's name", optional=True),
        request_id=_request_id(signature.get("request_id", "")),
        settles=bool(signature.get("settle")),
    )


def _request_id(typed: str) -> str:
    if is_review_id(text := one_line(typed, "a request's id", optional=True)):
        raise InputError("`request_id` must not look like a decision's id. Use a UUID.")
    return text
