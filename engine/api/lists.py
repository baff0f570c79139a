"""The verbs for lists of words without pictures. `ingest.Words` adds one."""

import os
from pathlib import Path

from engine.api.core import Core
from engine.results.index import WordListInfo
from engine.results.items import Removal
from engine.write.word_lists import listed_languages, read_own, store
from index_config.documents import word_list_name
from index_config.errors import InputError
from index_config.languages import named
from index_config.layout import File
from index_config.schema import file_origin


class Lists(Core):
    def word_lists(self) -> dict[str, WordListInfo]:
        """By language, the candidates that were ingested without pictures."""
        self._manifest()
        return {
            code: WordListInfo(len(own.words), tuple(own.files))
            for code in listed_languages(self._documents)
            if (own := read_own(self._documents, code))
        }

    def remove_list(self, lang: str, file: File | None = None) -> Removal:
        """Remove the words that one list gave to a language, or those of all its lists.

        `file` is the list's path or name, or what `word_lists` calls it. Pictures and reviews stay.
        """
        self._manifest()
        code = self.language_code(lang)
        with self._writing():
            if not (own := read_own(self._documents, code)):
                raise InputError(f"The index has no list of {named(code)} words.")
            if file is None:
                self._documents.delete(word_list_name(code))
                return Removal(code, len(own.words), 0)
            name = os.fspath(file)
            meant = [each for each in own.files if each in (name, file_origin(Path(name)))]
            meant = meant or [each for each in own.files if Path(each).name == name]
            if len(meant) != 1:
                raise InputError(
                    f'"{name}" does not name one of the lists of {named(code)} words: '
                    f"{', '.join(own.files)}."
                )
            files = {each: rows for each, rows in own.files.items() if each not in meant}
            store(self._documents, code, files, own.meanings)
        staying = {word for rows in files.values() for word, _ in rows}
        return Removal(code, len(own.words - staying), 0)
