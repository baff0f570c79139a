"""The endpoints of the Review page, and their messages."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from cli.web import messages as m
from cli.web.endpoints import Endpoints, endpoint
from cli.web.reviewing_sheet import ReviewSheet, review_sheet
from cli.web.seats import Seat, Seats
from cli.web.workers import Lane
from engine import Index
from engine.api.review import Signature
from engine.progress import Progress
from engine.results.reviews import Review, ReviewProgress, Standing
from engine.results.words import Entry
from index_config.errors import InputError, UnknownLanguageError, UnknownWordError

Name = Annotated[str, Field(max_length=200, description="Who is reviewing.")]
Token = Annotated[str, Field(max_length=128)]


class Signed(m.Ask):
    reviewer: Name = ""
    request_id: Token = Field("", description="Made up by the caller. A retry is stored once.")
    settle: bool = Field(False, description="Overrule reviewers who disagree.")

    @property
    def signature(self) -> Signature:
        return Signature(reviewer=self.reviewer, request_id=self.request_id, settle=self.settle)


class JudgeTranslation(m.OfPairWord, Signed):
    verdict: Literal["accepted", "rejected", "corrected"]
    translation: m.Word
    correction: m.Typed = Field("", description="The right word, for the verdict `corrected`.")
    sense: m.Word | None = Field(None, description="Its id, if the word has several.")


class JudgePicture(m.OfPicture, Signed):
    verdict: Literal["good", "bad"]


class Reviews(m.OfPair):
    offset: int = Field(0, ge=0)
    k: m.Count = 50


class Undo(m.Ask):
    id: str = Field(max_length=64)


class Withdraw(m.Ask):
    request_id: Token = Field(description="That of a decision, or the decision's own id.")


class Waiting(m.OfPair):
    after: m.Typed = ""
    k: m.Count = 10


class Seated(m.OfPair):
    seat: Token = Field(min_length=1, description="Made up by the caller, one for each open page.")
    reviewer: Name = ""


class NextWord(Seated):
    after: m.Typed = ""


class Watch(Seated):
    word: m.Typed = Field("", description="The word that is open. Without one, none is held.")
    since: Token = Field("", description="The last reply's `cursor`.")


@dataclass(frozen=True)
class Withdrawal:
    """`review` is null if there was nothing to take back."""

    review: Review | None


@dataclass(frozen=True)
class Turn:
    """`word` is empty if none waits that nobody else has open."""

    word: str
    progress: ReviewProgress


@dataclass(frozen=True)
class News:
    """`others` have the same word open. The rest comes only if anything `changed`, and a word
    that has been removed has no `entry`."""

    cursor: str
    changed: bool
    others: list[str]
    progress: ReviewProgress | None = None
    entry: Entry | None = None
    standings: tuple[Standing, ...] = ()


class Reviewing(Endpoints):
    def __init__(self, index: Index, progress: Progress) -> None:
        super().__init__(index, progress)
        self._seats = Seats()

    @endpoint("POST", "reviews/translations")
    def judge_translation(self, ask: JudgeTranslation) -> Review:
        """Accept, reject or correct a translation."""
        pair, languages = (ask.word, ask.translation), (ask.source, ask.target)
        if ask.verdict == "corrected":
            return self.index.correct(
                *pair, ask.correction, *languages, sense=ask.sense, **ask.signature
            )
        if ask.correction:
            raise InputError("A correction needs the verdict corrected.")
        judge = self.index.accept if ask.verdict == "accepted" else self.index.reject
        return judge(*pair, *languages, sense=ask.sense, **ask.signature)

    @endpoint("POST", "reviews/pictures")
    def judge_picture(self, ask: JudgePicture) -> Review:
        """Mark a picture good or bad for its word."""
        picture = ask.word, ask.content_hash, ask.lang
        return self.index.judge_picture(*picture, good=ask.verdict == "good", **ask.signature)

    @endpoint("POST", "reviews/withdraw")
    def withdraw(self, ask: Withdraw) -> Withdrawal:
        """Take back a decision, even one that has yet to arrive. It is safe to repeat."""
        return Withdrawal(self.index.withdraw_review(ask.request_id))

    @endpoint("GET", "reviews")
    def reviews(self, ask: Reviews) -> list[Review]:
        """Decisions on a pair's translations and on its first language's pictures, latest first."""
        return self.index.reviews(ask.source, ask.target)[::-1][ask.offset : ask.offset + ask.k]

    @endpoint("DELETE", "reviews/{id}")
    def undo(self, ask: Undo) -> Review:
        """Take back a decision."""
        return self.index.undo_review(ask.id)

    @endpoint("GET", "standing")
    def standing(self, ask: m.OfPairWord) -> Standing:
        """What stands of the decisions on a word."""
        return self.index.standing(**ask.model_dump())

    @endpoint("GET", "progress")
    def review_progress(self, ask: Waiting) -> ReviewProgress:
        """How far the review of a pair has come, and the words that are next."""
        return self.index.review_progress(**ask.model_dump())

    @endpoint("GET", "review/word", Lane.SEARCH)
    def review_word(self, ask: m.OfPairWord) -> ReviewSheet:
        """A word's senses, each with its guesses and what stands of its decisions."""
        return review_sheet(self.index, ask.word, ask.source, ask.target, self.progress)

    @endpoint("POST", "review/next")
    def next_word(self, ask: NextWord) -> Turn:
        """The next word that waits and that nobody else has open. It is held for half a minute."""

        def choose(taken: Collection[str]) -> str:
            found = self.index.review_progress(ask.source, ask.target, after=ask.after, skip=taken)
            return next(iter(found.waiting), "")

        word = self._seats.take(self._seat(ask), choose)
        return Turn(word, self.index.review_progress(ask.source, ask.target))

    @endpoint("POST", "review/watch")
    def watch(self, ask: Watch) -> News:
        """What has changed since the last call. It holds the word for another half a minute."""
        others = self._seats.hold(self._seat(ask), ask.word)
        pair = ask.source, ask.target
        changes = self.index.review_changes(*pair, since=ask.since)
        if not changes.changed:
            return News(changes.cursor, False, others)
        progress = self.index.review_progress(*pair)
        with suppress(UnknownWordError, UnknownLanguageError):
            if ask.word:
                entry = self.index.entry(ask.word, ask.source)
                standings = self.index.standings(entry.word, *pair)
                return News(changes.cursor, True, others, progress, entry, standings)
        return News(changes.cursor, True, others, progress)

    def _seat(self, ask: Seated) -> Seat:
        code = self.index.language_code
        return Seat(ask.seat, ask.reviewer, (code(ask.source), code(ask.target)))
