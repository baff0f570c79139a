"""The verbs that remove the pictures which reviewers judged bad."""

from collections import Counter
from collections.abc import Iterable

from engine.api.entries import Editing
from engine.lookup.headwords import board, headwords
from engine.results.items import Removal
from engine.results.reviews import BadPicture, PrunePlan
from engine.review.log import PICTURES
from engine.write import removal


class Prune(Editing):
    def rejected_pictures(self, lang: str) -> list[tuple[str, str]]:
        """Each (word, content hash) that stands judged bad and is still indexed."""
        entries = headwords(self._reader, lang)
        judged = board(self._reader, entries.code).standings(PICTURES)
        bad = {word: own[""].bad for word, own in judged.items() if own[""].bad}
        return [(w, image) for w in sorted(bad) for image in entries.pictures(w) if image in bad[w]]

    def prune_plan(self, lang: str) -> PrunePlan:
        """What `prune` would remove, to be confirmed. Nothing changes."""
        pairs, entries = self.rejected_pictures(lang), headwords(self._reader, lang)
        counts, translated = (
            Counter(w for w, _ in pairs),
            board(self._reader, entries.code).translated(),
        )
        bare = [word for word, count in counts.items() if count == len(entries.pictures(word))]
        kept = {word for word in bare if word in translated or entries.is_recorded(word)}
        return PrunePlan(
            entries.code,
            tuple(BadPicture(*pair) for pair in pairs),
            tuple(word for word in bare if word not in kept),
            tuple(word for word in bare if word in kept),
        )

    def prune(self, lang: str, pictures: Iterable[BadPicture | tuple[str, str]]) -> Removal:
        """Remove the pictures that were confirmed, and none that has been judged bad since.

        One that no longer stands judged bad is passed over. This cannot be undone.
        """
        confirmed = {
            (each.word, each.content_hash) if isinstance(each, BadPicture) else (each[0], each[1])
            for each in pictures
        }
        code = self.language_code(lang)

        def plan() -> list[removal.Plan]:
            if pairs := confirmed.intersection(self.rejected_pictures(code)):
                return removal.plan_pictures(self._reader.language(code), pairs)
            return [removal.Plan(Removal(code, 0, 0), False)]

        self._manifest()
        with self._writing() as writer:
            return removal.remove(writer, ("prune", code, sorted(confirmed)), plan)[0]
