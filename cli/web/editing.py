"""The endpoints that change and remove entries, and their messages."""

from dataclasses import dataclass

from pydantic import Field

from cli.web import messages as m
from cli.web.changes import Change, Changing, change
from cli.web.endpoints import endpoint
from cli.web.errors import Refusal
from engine.results.entries import EntryRemoval, RemovalPlan
from engine.results.words import Entry
from index_config.schema import content_hash


class Rename(Change, m.OfWord):
    new: m.Word


class EditSense(Change, m.OfWord):
    sense: m.SenseId
    part_of_speech: m.Typed | None = None
    label: m.Typed | None = None


class ChangePicture(Change, m.OfPicture):
    pass


class MovePicture(ChangePicture):
    sense: m.SenseId


class OfPart(m.OfWord):
    sense: m.SenseId | None = Field(None, description="Default: the whole word.")


class Remove(Change, OfPart):
    confirmed: m.Hash = Field(description="The `digest` of what was shown to be going.")


@dataclass(frozen=True)
class Going:
    plan: RemovalPlan
    digest: str


class Editing(Changing):
    @change("entries/rename")
    def rename_word(self, ask: Rename) -> Entry:
        """Respell a word. Its pictures, senses and decisions follow."""
        return self.index.rename_word(ask.word, ask.new, ask.lang)

    @change("entries/sense")
    def edit_sense(self, ask: EditSense) -> Entry:
        """Change a sense's part of speech, or its label."""
        return self.index.edit_sense(**ask.model_dump(exclude={"request_id"}))

    @change("entries/move-picture")
    def move_picture(self, ask: MovePicture) -> Entry:
        """Put one of a word's pictures in another of its senses."""
        return self.index.move_picture(ask.word, ask.content_hash, ask.lang, ask.sense)

    @change("entries/remove-picture")
    def remove_picture(self, ask: ChangePicture) -> Entry:
        """Take a picture from a word. The word stays, even if it has no other."""
        # A word whose entry has been edited outlives its pictures.
        entry = self.index.edit_sense(ask.word, ask.lang, 1)
        if entry.images:
            self.index.remove_pictures(entry.lang, [(entry.word, ask.content_hash.lower())])
        return self.index.entry(entry.word, entry.lang)

    @endpoint("GET", "entries/removal")
    def going(self, ask: OfPart) -> Going:
        """What would go with a word, or with one of its senses."""
        plan = self.index.removal_plan(ask.word, ask.lang, ask.sense)
        return Going(plan, content_hash(repr(plan).encode()).hex())

    @change("entries/removal")
    def remove(self, ask: Remove) -> EntryRemoval:
        """Remove a word or a sense, unless it has changed since it was confirmed."""
        if self.going(ask).digest != ask.confirmed:
            raise Refusal(409, "changed", "Someone has just changed it, so nothing was removed.")
        if ask.sense:
            return self.index.remove_sense(ask.word, ask.lang, ask.sense)
        return self.index.remove_entry(ask.word, ask.lang)
