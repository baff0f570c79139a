import shlex

from tests.support import ENVIRONMENT, run


def test_the_demo_builds_its_index_and_its_suggestions_run(tmp_path, tiny_model, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "PICTOLEX_CACHE", str(tmp_path / "cache"))
    shown = run("demo", "--lang", "Indonesian", "--model", tiny_model, cwd=tmp_path).stdout
    assert "Indexed 200 concepts in 2 languages" in shown
    assert (tmp_path / "pictolex-demo").is_dir()
    assert "These glosses need no English picture" in shown
    assert "--method gloss" in shown
    suggestions = [
        shlex.split(line)[1:] for line in shown.splitlines() if line.startswith("  engine ")
    ]
    assert suggestions[1][:2] == ["translate", "kucing"]
    for arguments in suggestions:
        if arguments[0] not in ("reverse", "serve"):
            assert run(*arguments, cwd=tmp_path).stdout


def test_a_language_that_the_pack_lacks_is_refused(tmp_path):
    assert "from these only" in run("demo", "--lang", "qaa", cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "pictolex-demo").exists()
