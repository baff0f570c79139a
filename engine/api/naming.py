"""The verbs that name languages."""

from engine.api.core import Core
from engine.entries.store import entry_languages
from engine.entries.text import one_line
from engine.store.language_names import TOPIC, private_code, read_names
from index_config.errors import InputError


class Naming(Core):
    def language_names(self) -> dict[str, str]:
        """The names that `name_language` has given, by code. Such a language may have no words."""
        self._manifest()
        return read_names(self._records)

    def name_language(self, name: str, lang: str | None = None) -> str:
        """Give a language the name that its speakers want shown, and return its code.

        Without `lang`, it is the language that has this name already, or else a new one, which
        gets a private code.
        """
        name, code = one_line(name, "a language's name"), lang and self.language_code(lang)
        self._manifest()
        with self._writing():
            names = read_names(self._records)
            holder = next(
                (c for c, own in names.items() if own.casefold() == name.casefold()), None
            )
            if code and holder not in (None, code):
                raise InputError(f'Another language is already called "{name}".')
            taken = {*names, *self._backend.language_codes(), *entry_languages(self._records)}
            code = code or holder or private_code(taken)
            self._records.put(TOPIC, {code: name.encode()})
        return code
