"""The status of every item that an ingest was given, and the searches that it has made."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from engine.results.items import Item, Status
from engine.store.sqlite import Database

ROWS_PER_READ = 10_000
_COLUMNS = [field.name for field in fields(Item)]
_CREDIT = ("page_url", "licence", "author")
_ONE = "WHERE origin = ? AND lang = ? AND word = ?"


def _record_statement() -> str:
    same_image = "excluded.content_hash IN ('', content_hash)"
    stays = (
        f"status = '{Status.STORED}' AND {same_image} "
        f"AND excluded.status NOT IN ('{Status.STORED}', '{Status.PRUNED}')"
    )
    silent = " AND ".join([same_image, *(f"excluded.{name} = ''" for name in _CREDIT)])
    values = ", ".join(
        f"CASE WHEN {silent if name in _CREDIT else stays} THEN {name} ELSE excluded.{name} END"
        for name in _COLUMNS[2:]
    )
    names = ", ".join(_COLUMNS[2:])
    credit, given = ", ".join(_CREDIT), ", ".join(f"excluded.{name}" for name in _CREDIT)
    return (
        f"INSERT INTO items VALUES (?{', ?' * len(_COLUMNS)}) ON CONFLICT (origin, lang, word) "
        f"DO UPDATE SET ({names}) = ({values}) WHERE NOT ({stays} AND ({credit}) = ({given}))"
    )


_RECORD = _record_statement()


class Removed(NamedTuple):
    word: str
    content_hash: str
    origin: str


class Items(Database):
    contents = "the statuses and credits"
    schema = f"""
        CREATE TABLE IF NOT EXISTS items (lang, {", ".join(_COLUMNS)}, UNIQUE (origin, lang, word));
        CREATE TABLE IF NOT EXISTS searches
            (lang, word, service, reply, UNIQUE (lang, word, service));
    """

    def record(self, language: str, items: Sequence[Item]) -> None:
        """An item stays `stored` until it gives another image, and keeps its credit until it is
        given another. `revise` overrides both."""
        self._insert(_RECORD, [(language, *vars(item).values()) for item in items])
        if items:
            self._index_words()

    def revise(self, language: str, items: Sequence[Item], gone: Sequence[Item]) -> None:
        """Overwrite `items`, and forget those that are `gone`."""
        updates = ", ".join(f"{name} = ?" for name in _COLUMNS)
        self._insert(
            f"UPDATE items SET {updates} {_ONE}",
            [(*vars(item).values(), item.origin, language, item.word) for item in items],
        )
        self._delete(f"DELETE FROM items {_ONE}", [(i.origin, language, i.word) for i in gone])

    def share(self, language: str, items: Sequence[Item]) -> None:
        """Make these items' credits, even empty ones, those that every reader finds."""

    def find(self, language: str, word: str, origin: str) -> Item | None:
        """The item as readers should see it."""
        return self.recall(language, word, origin)

    def recall(self, language: str, word: str, origin: str) -> Item | None:
        """The item as an earlier ingest left it."""
        query = f"SELECT {', '.join(_COLUMNS)} FROM items {_ONE}"
        return next(map(_item, self._select(query, origin, language, word)), None)

    def of_words(self, language: str, words: Collection[str]) -> list[Item]:
        """For a writer. They come in the order in which they were recorded."""
        self._index_words()
        query = f"SELECT rowid, {', '.join(_COLUMNS)} FROM items WHERE word = ? AND lang = ?"
        rows = [row for word in set(words) for row in self._select(query, word, language)]
        return [_item(row[1:]) for row in sorted(rows)]

    def words_from(self, language: str, start: str) -> set[str]:
        """The words that have an item whose origin has this start."""
        query = "SELECT DISTINCT word FROM items WHERE origin >= ? AND origin < ? AND lang = ?"
        return {row[0] for row in self._select(query, start, f"{start}\U0010ffff", language)}

    def hash_of(self, origin: str) -> bytes | None:
        """The image that this origin gave, for any word or language."""
        query = "SELECT content_hash FROM items WHERE origin = ? AND content_hash != '' LIMIT 1"
        return next((bytes.fromhex(row[0]) for row in self._select(query, origin)), None)

    def each(self, language: str, word: str | None = None) -> Iterator[Item]:
        query = (
            f"SELECT rowid, {', '.join(_COLUMNS)} FROM items WHERE rowid > ? AND lang = ? AND "
            f"{'? IS NULL' if word is None else 'word = ?'} ORDER BY rowid LIMIT ?"
        )
        last = 0
        while rows := self._select(query, last, language, word, ROWS_PER_READ):
            last = rows[-1][0]
            yield from (_item(row[1:]) for row in rows)

    def everything(self, language: str) -> Iterator[Item]:
        """What a copy of the index should have."""
        return self.each(language)

    def discard(self, language: str, images: Collection[Removed], words: Iterable[str]) -> None:
        """Forget these images, and all about `words`."""
        pairs, gone = {(each.word, each.content_hash) for each in images}, set(words)
        if not self.exists():
            return
        self._index_words()
        with self._transaction() as connection:
            connection.create_function("goes", 2, lambda *pair: pair[0] in gone or pair in pairs)
            connection.executemany(
                "DELETE FROM items WHERE word = ? AND lang = ? AND goes(word, content_hash)",
                [(word, language) for word in gone | {word for word, _ in pairs}],
            )
            connection.executemany(
                "DELETE FROM searches WHERE word = ? AND lang = ?",
                [(word, language) for word in gone | {word for word, image in pairs if not image}],
            )

    def discard_language(self, language: str) -> None:
        for table in ("items", "searches"):
            self._delete(f"DELETE FROM {table} WHERE lang = ?", [[language]])

    def searches(self, language: str) -> list[tuple[str, str, str]]:
        """Each search's word, service and reply."""
        return self._select("SELECT word, service, reply FROM searches WHERE lang = ?", language)

    def search_reply(self, language: str, word: str, service: str) -> str | None:
        query = "SELECT reply FROM searches WHERE lang = ? AND word = ? AND service = ?"
        return next((str(row[0]) for row in self._select(query, language, word, service)), None)

    def record_search(self, language: str, word: str, service: str, reply: str) -> None:
        """This also clears the item that stood for an earlier failure of the search."""
        self._insert(
            "REPLACE INTO searches VALUES (?, ?, ?, ?)", [(language, word, service, reply)]
        )
        self._delete(
            "DELETE FROM items WHERE origin = ? AND lang = ? AND word = ?",
            [(service, language, word)],
        )

    def _index_words(self) -> None:
        """It is not in the schema, which a reader applies too: only a write may change format 1."""
        self._select("CREATE INDEX IF NOT EXISTS items_by_word ON items (word)")


def _item(row: Sequence[Any]) -> Item:
    item = Item(*row)
    return replace(item, retryable=bool(item.retryable))
