"""A calibration that was updated after small writes, against one that was fitted afresh."""

import numpy as np
import pytest

from engine.methods.calibrated import fit
from tests.support import add, clustered_words

# In temperatures, which is the scale on which scores differ. The manual states it.
TOLERANCE = 0.25


def test_small_writes_update_it_and_larger_ones_fit_it_again(index, tmp_path, monkeypatch):
    english = clustered_words("en", [3] * 603, 32, seed=1)
    foreign = clustered_words("id", [2] * 603, 32, seed=2)
    add(index, "en", dict(list(english.items())[3:]))
    add(index, "id", dict(list(foreign.items())[:-3]))
    fits, real = [], fit._fit
    monkeypatch.setattr(fit, "_fit", lambda *given: fits.append(real(*given)) or fits[-1])
    words = [*list(foreign)[:20], *list(foreign)[-3:]]

    def scores():
        found = index.translate_many(words, "id", k=1000)
        return [{each.word: each.score for each in lookup.translations} for lookup in found]

    index.translate("id0", "id")
    hub = np.concatenate([foreign[f"id{n}"] for n in range(5, 15)])
    add(index, "en", english | {"hub": hub})
    index.translate("id0", "id")
    add(index, "id", foreign)
    index.remove_words(["en4"], "en")
    found = scores()
    assert len(fits) == 1

    index.close()
    (tmp_path / "index/languages/en/calibration-id.npz").unlink()
    for ours, afresh in zip(found, scores(), strict=True):
        best = dict(list(afresh.items())[:10])
        tolerance = TOLERANCE * fits[1][0].temperature
        assert {word: ours[word] for word in best} == pytest.approx(best, abs=tolerance)

    index.remove_words([f"en{n}" for n in range(100, 120)], "en")
    index.translate("id0", "id")
    assert len(fits) == 3
