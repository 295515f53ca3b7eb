from tests.web.samples import correct, document_id, names, parsed


def notice(response):
    return " ".join(parsed(response).xpath("//*[@role='status']")[0].text_content().split())


def test_each_correction_shows_its_result_and_can_be_undone(serve, letters):
    site = serve(letters, edit=True)
    before, key = names(site), document_id(site, q="blockade")
    viaf = "https://authority.example.org/1?a=b&c"
    for action, fields, heading, said in [
        ("merge", {"name": "William Sewerd", "into": "William Seward"}, "William Seward", "into"),
        ("rename", {"name": "LOC:Paris", "new_name": "Paris (France)"}, "Paris (France)", "to"),
        ("retype", {"name": "LOC:Alaska", "new_type": "MISC"}, "Alaska", "to MISC"),
        ("authority", {"name": "PER:John Bigelow", "uri": viaf}, "John Bigelow", viaf),
        ("reject", {"document": key, "start": 0, "back": "document"}, "On the blockade", "Rej"),
        ("add", {"type": "ORG", "name": "blockade"}, "blockade", "Added ORG"),
        ("block", {"name": "PER:Ever Yours"}, "Corrections", "Blocked PER Ever Yours"),
    ]:
        response = correct(site, action, **fields)
        assert parsed(response).findtext(".//h1") == heading
        assert said in notice(response)
    assert names(site)["PER:William Seward"] == 3
    assert site.get("/api/entity?name=John Bigelow").json()["authority"] == viaf
    ids = parsed(site.get("/corrections")).xpath("//input[@name='id']/@value")
    assert len(ids) == 7
    for key in ids:
        assert "undone" in notice(correct(site, "undo", id=key))
    assert names(site) == before


def test_a_bad_correction_is_explained_and_changes_nothing(serve, letters):
    site = serve(letters, edit=True)
    before = names(site)
    for action, fields in [
        ("delete", {}),
        ("merge", {"name": "LOC:Paris", "into": " "}),
        ("merge", {"name": "LOC:Paris", "into": "Pariss"}),
        ("rename", {"name": "LOC:Paris", "new_name": "P" * 20_000}),
        ("authority", {"name": "LOC:Paris", "uri": "javascript:alert(1)"}),
        ("reject", {"document": "\0", "start": 0}),
        ("reject", {"document": document_id(site), "start": 2**63}),
        ("undo", {}),
        ("undo", {"id": 99}),
    ]:
        assert parsed(correct(site, action, **fields), 400).xpath("//*[@role='alert']"), fields
    assert names(site) == before


def test_a_suggestion_is_accepted_with_one_button(serve, letters):
    site = serve(letters, edit=True)
    [form] = parsed(site.get("/suggestions?type=PER")).xpath("//form[button='Accept']")
    response = correct(site, **dict(form.form_values()))
    assert notice(response).startswith("Merged PER William Sewerd into PER William Seward")
    assert "There are no suggestions" in response.text


def test_an_undo_button_on_a_stale_page_spares_a_later_correction(serve, letters):
    site = serve(letters, edit=True)
    correct(site, "block", name="PER:Ever Yours")
    [form] = parsed(site.get("/corrections")).xpath("//form[button='Undo']")
    pressed = dict(form.form_values())
    assert "undone" in notice(correct(site, **pressed))
    correct(site, "block", name="LOC:Paris")
    assert parsed(correct(site, **pressed), 400).xpath("//*[@role='alert']")
    assert "LOC:Paris" not in names(site)
