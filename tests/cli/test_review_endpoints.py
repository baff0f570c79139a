"""The endpoints behind Review and Publish."""
# ruff: noqa: F811

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

from cli.web.publishing import Publishing
from cli.web.reviewing import Reviewing
from cli.web.seats import SECONDS_HELD, Seat, Seats
from tests.support.gallery import ARABIC, Described, gallery, opened_gallery, serving  # noqa: F401

PAIR = {"from": "ar", "to": "en"}
CAT = PAIR | {"word": "قطة"}


def test_every_endpoint_answers_as_its_description_says(gallery):
    with serving(gallery) as client:
        api = Described(client, [gallery.place])
        call, seat = api.call, {"seat": "1", "reviewer": "A"}
        sheet = call("GET", "review/word", CAT)
        assert sheet["guesses"][0][0]["word"] == "cat"
        assert call("POST", "review/next", body=PAIR | seat)["word"] in ARABIC
        since = {"since": call("POST", "review/watch", body=CAT | seat)["cursor"]}
        assert not call("POST", "review/watch", body=CAT | seat | since)["changed"]

        correction = {"verdict": "corrected", "translation": "cat", "correction": "=kitty"}
        call("POST", "reviews/translations", body=CAT | correction)
        news = call("POST", "review/watch", body=CAT | seat | since)
        assert news["standings"][0]["accepted"] == ["=kitty"]
        picture = {"word": "قطة", "content_hash": sheet["senses"][0]["pictures"][0]}
        marking = picture | {"lang": "ar", "verdict": "bad"}
        bad = call("POST", "reviews/pictures", body=marking)
        assert (
            call("GET", "reviews", PAIR)[0] == bad == call("GET", "decisions", PAIR)["reviews"][0]
        )
        assert call("GET", "quality", {"lang": "ar"})["removable"] == 1
        assert call("GET", "prune", {"lang": "ar"})["pictures"] == [picture]
        assert call("POST", "prune", body={"lang": "ar", "pictures": []})["images"] == 0
        assert call("DELETE", "reviews/{id}", id=bad["id"]) == bad
        assert call("POST", "reviews/withdraw", body={"request_id": bad["id"]}) == {"review": None}
        assert call("POST", "prune", body={"lang": "ar"})["images"] == 0
        assert call("GET", "standing", CAT)["accepted"] == ["=kitty"]
        assert call("GET", "progress", PAIR)["translated"] == 1
        assert "قطة,'=kitty" in call("GET", "dictionary", PAIR | {"format": "csv"}).decode()
        lift = zipfile.ZipFile(io.BytesIO(call("GET", "dictionary", PAIR | {"format": "lift"})))
        assert b"=kitty" in lift.read("ar-en.lift")
        assert sum(name.endswith(".jpg") for name in lift.namelist()) == 1
        assert call("POST", "book", body=PAIR | {"paper": "a4"}) == call("GET", "book", PAIR)
        assert not api.uncalled(Reviewing) | api.uncalled(Publishing)


def test_people_who_ask_at_once_get_different_words(gallery):
    with serving(gallery) as client, ThreadPoolExecutor(4) as pool:

        def ask(seat):
            return client.send("POST", "/api/review/next", body=PAIR | {"seat": str(seat)}).json

        given = [each["word"] for each in pool.map(ask, range(len(ARABIC) + 1))]
    assert sorted(given) == sorted(["", *ARABIC])


def test_a_word_is_held_for_its_pair_until_its_page_falls_silent():
    now = 0
    seats = Seats(lambda: now)
    one, other = Seat("1", "A", ("ar", "en")), Seat("2", "B", ("ar", "en"))
    seats.hold(one, "cat")
    assert seats.hold(Seat("3", "C", ("ar", "ja")), "cat") == []
    assert seats.hold(other, "cat") == ["A"]
    now = SECONDS_HELD
    assert seats.hold(other, "cat") == []
