import pytest
from hypothesis import given
from hypothesis import strategies as st

from libner.names.filing import filing_keys
from libner.names.headings import heading_of, inverted
from libner.names.name_parts import life_dates
from libner.names.records import Record

HEADINGS = {
    "Martin Luther King Jr.": "King, Martin Luther, Jr.",
    "Martin Luther King, Jr.": "King, Martin Luther, Jr.",
    "John D. Rockefeller III": "Rockefeller, John D., III",
    "H. G. Wells": "Wells, H. G.",
    "Ludwig van Beethoven": "Beethoven, Ludwig van",
    "Martin Van Buren": "Van Buren, Martin",
    "Van Buren": "Van Buren",
    "Ben Jonson": "Jonson, Ben",
    "Earl Warren": "Warren, Earl",
    "Jean de La Fontaine": "La Fontaine, Jean de",
    "Daphne du Maurier": "du Maurier, Daphne",
    "José Ortega y Gasset": "Ortega y Gasset, José",
    "Arthur St. Clair": "St. Clair, Arthur",
    "Sir Walter Scott": "Scott, Walter, Sir",
    "Mrs. Henry Wood": "Wood, Henry, Mrs.",
    "Mr. Bennet": "Bennet, Mr.",
    "John Snow, M.D.": "Snow, John, M.D.",
    "Homer": "Homer",
    "Henry VIII": "Henry VIII",
    "King Henry VIII": "Henry VIII, King",
    "Pope John Paul II": "John Paul II, Pope",
    "Queen Victoria": "Victoria, Queen",
    "Joan of Arc": "Joan, of Arc",
    "Bishop of London": "Bishop of London",
    "Adams family": "Adams family",
    "Jane Austen (1775-1817)": "Austen, Jane, 1775-1817",
    "張東植": "張東植",
}


@pytest.mark.parametrize(("name", "heading"), HEADINGS.items())
def test_a_name_is_inverted_once(name, heading):
    assert inverted(name) == heading
    assert inverted(heading) == heading


@pytest.mark.parametrize(
    ("record", "field"),
    [
        (
            Record("PER", "1", "John Adams", born=1735, died=1826),
            "100 1 $aAdams, John,$d1735-1826",
        ),
        (
            Record("PER", "1", "Seward, William H. (William Henry), 1801-1872."),
            "100 1 $aSeward, William H.$q(William Henry),$d1801-1872",
        ),
        (
            Record("PER", "1", "Henry VIII, King of England", born=1491),
            "100 0 $aHenry$bVIII,$cKing of England,$d1491-",
        ),
        (Record("PER", "1", "Virgil", born=-70, died=-19), "100 0 $aVirgil,$d70 B.C.-19 B.C."),
        (Record("PER", "1", "Quill, Peter (Poet)"), "100 1 $aQuill, Peter$c(Poet)"),
        (Record("PER", "1", "Quill family"), "100 3 $aQuill family"),
        (Record("ORG", "1", "Yale University. Library"), "110 2 $aYale University.$bLibrary"),
        (Record("ORG", "1", "St. Louis Art Museum"), "110 2 $aSt. Louis Art Museum"),
        (Record("LOC", "1", "Paris (Tex.)"), "151   $aParis (Tex.)"),
    ],
)
def test_a_record_gets_a_heading(record, field):
    tag, indicator, subfields, _ = heading_of(record)
    assert f"{tag} {indicator} " + "".join(f"${code}{value}" for code, value in subfields) == field


@pytest.mark.parametrize(
    ("dates", "years"),
    [
        ("1735-1826", (1735, 1826)),
        ("1947-", (1947, None)),
        ("d. 1400", (None, 1400)),
        ("approximately 1661?–1731", (1661, 1731)),
        ("1809-65", (1809, 1865)),
        ("70-19 B.C.", (-70, -19)),
        ("active 1858-1889", (None, None)),
    ],
)
def test_life_dates(dates, years):
    assert life_dates(dates) == years


PIECES = ["Mr.", "King", "of", "the", "de", "II", "Jr.", "Ann", "B.", "1801-", *'(),."-', " ", " "]


@given(
    st.one_of(st.text(min_size=1), st.lists(st.sampled_from(PIECES), min_size=1).map("".join)),
    st.sampled_from(["PER", "ORG", "LOC"]),
)
def test_any_name_can_be_filed_and_given_a_heading(name, kind):
    record = Record(kind, "1", name)
    assert inverted(name) and heading_of(record).subfields
    assert all(0 < len(key) <= 300 for key in filing_keys(record))
