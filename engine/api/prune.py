"""The verbs that remove the pictures which reviewers judged bad."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from engine.api.entries import Editing
from engine.lookup.headwords import board, headwords
from engine.results.items import Removal
from engine.results.reviews import BadPicture, PrunePlan
from engine.review.log import PICTURES
from engine.write import removal
from index_config.errors import InputError


class Prune(Editing):
    def rejected_pictures(self, lang: str) -> list[tuple[str, str]]:
        """Each (word, content hash) that stands judged bad and is still indexed."""
        entries = headwords(self._reader, lang)
        judged = board(self._reader, entries.code).standings(PICTURES)
        bad = {word: own[""].bad for word, own in judged.items() if own[""].bad}
        return [(w, image) for w in sorted(bad) for image in entries.pictures(w) if image in bad[w]]

    def prune_plan(self, lang: str) -> PrunePlan:
        """What `prune` would remove, to be confirmed. Nothing changes."""
        return self._prune_plan(lang, self.rejected_pictures(lang))

    def prune(
        self,
        lang: str,
        pictures: Iterable[BadPicture | tuple[str, str]],
        *,
        words_going: Collection[str] | None = None,
    ) -> Removal:
        """Remove the pictures that were confirmed, and none that has been judged bad since.

        One that no longer stands judged bad is passed over. Given the plan's `words_going`, it
        removes nothing if another word would now go. This cannot be undone.
        """
        confirmed = {
            (each.word, each.content_hash) if isinstance(each, BadPicture) else (each[0], each[1])
            for each in pictures
        }
        code = self.language_code(lang)

        def plan() -> list[removal.Plan]:
            if not (pairs := sorted(confirmed.intersection(self.rejected_pictures(code)))):
                return [removal.Plan(Removal(code, 0, 0), False)]
            going = self._prune_plan(code, pairs).words_going
            if words_going is not None and (more := sorted(set(going).difference(words_going))):
                raise InputError(
                    f"Nothing was removed, because these words would now go too: {', '.join(more)}."
                )
            (found,) = removal.plan_pictures(self._reader.language(code), pairs)
            return [replace(found, result=replace(found.result, words=len(going)))]

        self._manifest()
        with self._writing() as writer:
            return removal.remove(writer, ("prune", code, sorted(confirmed)), plan)[0]

    def _prune_plan(self, lang: str, pairs: Sequence[tuple[str, str]]) -> PrunePlan:
        entries, counts = headwords(self._reader, lang), Counter(word for word, _ in pairs)
        translated = board(self._reader, entries.code).translated()
        bare = [word for word, count in counts.items() if count == len(entries.pictures(word))]
        kept = {word for word in bare if word in translated or entries.is_recorded(word)}
        return PrunePlan(
            entries.code,
            tuple(BadPicture(*pair) for pair in pairs),
            tuple(word for word in bare if word not in kept),
            tuple(word for word in bare if word in kept),
        )
