"""Other languages and scripts in the index, on both databases."""

from libner.index import fulltext
from libner.index.database import open_index, write_transaction
from libner.index.lookup import top_entities
from libner.index.search import SearchQuery, search
from libner.names import words
from tests.index.test_identities import first, found, run
from tests.indexes import marked, write_index

UNSPACED = {
    "zh": "[鲁迅|PER]从[北京|LOC]到上海，住在𠀀𠀁路。",
    "ja": "[夏目漱石|PER]は1900年に東京からロンドンへ行った。",
    "th": "เขากินข้าวที่[กรุงเทพ|LOC]เมื่อวาน",
    "ko": "그는 [서울특별시|LOC]에서 태어났다.",
}


def marks(connection, typed):
    hits = search(connection, SearchQuery(typed)).hits
    return {hit["path"]: [hit["snippet"][a:b] for a, b in hit["highlights"]] for hit in hits}


def test_words_are_found_in_scripts_without_spaces(db):
    write_index(db, UNSPACED)
    sought = {
        "zh": "北京 𠀁 鲁迅从北京到上海",
        "ja": "東京 ロンドン 1900年",
        "th": "กิน ข้าว",
        "ko": "서울",
    }
    with open_index(db) as connection:
        for path, typed in sought.items():
            for word in typed.split():
                assert marks(connection, word) == {path: [word]}
        assert marks(connection, "上海，北京") == {"zh": ["北京", "上海"]}
        assert marks(connection, "ﾛﾝﾄﾞﾝ") == {"ja": ["ロンドン"]}
        for absent in ("京北", "「北京 上海」", "กัน", "울서"):
            assert marks(connection, absent) == {}
        for typed, name in (("漱石", "夏目漱石"), ("กรุง", "กรุงเทพ"), ("특별", "서울특별시")):
            assert [row["name"] for row in top_entities(connection, prefix=typed)] == [name]


def test_an_older_index_has_its_thai_and_korean_cut_anew(db, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(words, "_sought_letter", words._plain_letter)
        write_index(db, {"ko": UNSPACED["ko"], "en": "A letter."})
    with open_index(db) as connection:
        assert marks(connection, "서울") == {}
        with write_transaction(connection):
            fulltext.recut_unspaced_words(connection)
        assert marks(connection, "서울") == {"ko": ["서울"]}
        assert marks(connection, "letter") == {"en": ["letter"]}


def test_inflected_forms_gather_across_documents(sqlite_db):
    held = {
        "genitive": marked("Er las [Goethes|PER] Briefe.", language="de"),
        "plain": marked("Dort wohnte [Goethe|PER].", language="de"),
        "brahm": marked("Dann kam [Brahm|PER].", language="de"),
        "brahms": marked("Man spielte [Brahms|PER].", language="de"),
        "wife": marked("Toen kwam mevrouw [Smit|PER].", language="nl"),
        "in": marked("Он жил в [Москве|LOC].", language="ru"),
        "from": marked("Он из [Москвы|LOC].", language="ru"),
    }
    run(sqlite_db, held)
    expected = ["Goethe", "Goethe", "Brahm", "Brahms", "Mevrouw Smit", "Москва", "Москва"]
    assert first(sqlite_db) == dict(zip(held, expected, strict=True))
    assert all(found(sqlite_db, name) == [name] for name in expected)
