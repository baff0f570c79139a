"""A picture dictionary as one page that prints well and loads nothing."""

from base64 import b64encode
from importlib import resources
from itertools import groupby
from pathlib import Path
from unicodedata import bidirectional, normalize

from jinja2 import Environment, StrictUndefined

from engine.export.book import Article, Book, printable
from engine.lookup.browse import search_key
from engine.lookup.credits import web_link
from index_config.outputs import writing

# Letters head the sections only if they have this many words each, which Chinese ones do not.
WORDS_A_SECTION = 4


def write(book: Book, path: Path) -> None:
    def key(article: Article) -> str:
        return search_key(article.word, book.source)

    def initial(article: Article) -> str:
        letter = normalize("NFC", key(article)[:1])
        return letter if letter.isalpha() else "#"

    articles = sorted(book.articles, key=lambda each: (initial(each), key(each)))
    sections = [(letter, list(own)) for letter, own in groupby(articles, initial)]
    if len(articles) < WORDS_A_SECTION * len(sections):
        sections = [("", articles)]
    credits = {each.picture.credit: each.picture for each in articles if each.picture}
    leftwards = sum(bidirectional(each.word[0]) in ("R", "AL") for each in articles)
    entries = [entry for each in articles for entry in each.entries]

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "printable": printable,
        "web_link": web_link,
        "base64": lambda data: b64encode(data).decode(),
    }
    source = resources.files(__package__).joinpath("picture_dictionary.html").read_text("utf-8")
    page = environment.from_string(source).generate(
        book=book,
        sections=sections,
        direction="rtl" if 2 * leftwards > len(articles) else "ltr",
        guesses=sum(not entry.accepted for entry in entries),
        accepted=sum(entry.accepted for entry in entries),
        doubtful=sum(entry.doubtful for entry in entries),
        numbers={credit: number for number, credit in enumerate(credits, start=1)},
        credits=credits.values(),
    )
    with writing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(page)
