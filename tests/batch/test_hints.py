import json

TEXT = "The talk turned to Zorvath once more."


def listing(tmp_path, kind):
    sheet = tmp_path / "names.csv"
    name = "Zorvath, Imre, 1801-1870" if kind == "PER" else "Zorvath (Hungary)"
    sheet.write_text(f'type,name,uri\n{kind},"{name}",https://example.org/{kind}\n')
    return sheet


def test_a_changed_list_changes_the_tagging_but_only_with_refresh(libner, tmp_path):
    db, folder = tmp_path / "index.sqlite", tmp_path / "letters"
    folder.mkdir()
    (folder / "one.txt").write_text(TEXT)

    def run(*options):
        libner.annotate(db, folder, "--model", "fast", *options)
        [document] = libner.export(db)
        return [(m["text"], m["type"], m["score"]) for m in document["mentions"]]

    def out_of_date():
        return json.loads(libner("status", "--db", db, "--json").stdout)["out_of_date"]

    plain = run("--authority-hints")
    libner("authority", "add", listing(tmp_path, "PER"), "--db", db)
    assert (run("--authority-hints"), out_of_date()) == (plain, 1)
    assert (run("--refresh"), out_of_date()) == (plain, 0)
    as_person = run("--authority-hints", "--refresh")
    assert out_of_date() == 0
    libner("authority", "add", listing(tmp_path, "LOC"), "--db", db)
    assert out_of_date() == 1
    as_place = run("--authority-hints", "--refresh")

    def belief_in_person(mentions):
        [(_, kind, score)] = mentions
        return score if kind == "PER" else -score

    assert belief_in_person(as_person) > belief_in_person(plain) > belief_in_person(as_place)


def test_a_model_without_the_passage_graph_refuses_hints(libner, tmp_path):
    options = "--db", tmp_path / "index.sqlite", "--model", "multi", "--authority-hints"
    done = libner("annotate", tmp_path, *options, status=1)
    assert "needs base, fast" in done.stderr
