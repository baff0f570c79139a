"""One language's sentences that contain a word, from the pages that its images were found on."""

from collections.abc import Iterable, Iterator, Sequence

from engine.store.sqlite import Database

ROWS_PER_READ = 10_000


class Sentences(Database):
    schema = (
        "CREATE TABLE IF NOT EXISTS sentences (word TEXT NOT NULL, hash BLOB NOT NULL, "
        "text TEXT NOT NULL, UNIQUE (word, hash))"
    )
    contents = "the sentences from pages"

    def add(self, rows: Sequence[tuple[str, bytes, str]]) -> None:
        """Store (word, image hash, sentences) triples."""
        self._insert(
            "INSERT INTO sentences VALUES (?, ?, ?) ON CONFLICT (word, hash) "
            "DO UPDATE SET text = excluded.text WHERE text != excluded.text",
            rows,
        )

    def discard(self, pairs: Iterable[tuple[str, bytes]]) -> None:
        self._delete("DELETE FROM sentences WHERE word = ? AND hash = ?", pairs)

    def pages(self) -> Iterator[list[tuple[str, bytes, str]]]:
        """Everything stored, some rows at a time."""
        query, last = "SELECT rowid, * FROM sentences WHERE rowid > ? ORDER BY rowid LIMIT ?", 0
        while rows := self._select(query, last, ROWS_PER_READ):
            last = rows[-1][0]
            yield [row[1:] for row in rows]

    def passages(self) -> Iterator[tuple[str, str]]:
        """Each stored text, and the word that it is about."""
        return ((text, word) for rows in self.pages() for word, _, text in rows)
