from benchmarks.reranking import align_french, hashed_part


def test_french_without_a_dictionary(real, keywords):
    """On a quarter of the dictionary, from the half that the alignment was not tuned on."""
    assert not align_french(real, keywords).weak
    result = keywords.eval_reranker(hashed_part(real, 4, 1), "fr")
    pictured, unpictured = (result.by_pictures[kind] for kind in ("pictured", "unpictured"))
    assert result.candidates > 28_000
    assert pictured.evaluated > 130
    assert unpictured.evaluated > 1000
    assert pictured.top1 >= 0.62
    assert unpictured.top1 >= 0.33
