"""Place names as English-language catalogues qualify them: Paris (Tex.), but Paris (France)."""

import re

from libner.names import gazetteer
from libner.names.gazetteer import Kind, Place
from libner.names.records import Record

# A place in these is qualified by its state, and the state by nothing.
_FEDERATIONS = {"United States", "Canada", "Australia", "United Kingdom"}
_ABBREVIATIONS = """
    Alabama=Ala.; Arizona=Ariz.; Arkansas=Ark.; California=Calif.; Colorado=Colo.;
    Connecticut=Conn.; Delaware=Del.; District of Columbia=D.C.; Florida=Fla.; Illinois=Ill.;
    Indiana=Ind.; Kansas=Kan.; Kentucky=Ky.; Louisiana=La.; Maine=Me.; Maryland=Md.;
    Massachusetts=Mass.; Michigan=Mich.; Minnesota=Minn.; Mississippi=Miss.; Missouri=Mo.;
    Montana=Mont.; Nebraska=Neb.; Nevada=Nev.; New Hampshire=N.H.; New Jersey=N.J.;
    New Mexico=N.M.; New York=N.Y.; North Carolina=N.C.; North Dakota=N.D.; Oklahoma=Okla.;
    Oregon=Or.; Pennsylvania=Pa.; Puerto Rico=P.R.; Rhode Island=R.I.; South Carolina=S.C.;
    South Dakota=S.D.; Tennessee=Tenn.; Texas=Tex.; Vermont=Vt.; Virginia=Va.; Washington=Wash.;
    West Virginia=W. Va.; Wisconsin=Wis.; Wyoming=Wyo.; United States=U.S.; Alberta=Alta.;
    British Columbia=B.C.; Manitoba=Man.; New Brunswick=N.B.; Newfoundland and Labrador=N.L.;
    Northwest Territories=N.W.T.; Nova Scotia=N.S.; Ontario=Ont.; Prince Edward Island=P.E.I.;
    Quebec=Québec; Saskatchewan=Sask.; Australian Capital Territory=A.C.T.;
    New South Wales=N.S.W.; Northern Territory=N.T.; Queensland=Qld.; South Australia=S.A.;
    Tasmania=Tas.; Victoria=Vic.; Western Australia=W.A.; New Zealand=N.Z.;
    United Kingdom=Great Britain"""
_ABBREVIATED = dict(pair.strip().split("=") for pair in _ABBREVIATIONS.split(";"))
_OWN_FORMS = {
    ("New York", Kind.STATE): "New York (State)",
    ("New York City", Kind.TOWN): "New York (N.Y.)",
    ("Washington", Kind.STATE): "Washington (State)",
    ("Quebec", Kind.STATE): "Québec (Province)",
    ("Georgia", Kind.COUNTRY): "Georgia (Republic)",
    ("United Kingdom", Kind.COUNTRY): "Great Britain",
}
_QUALIFIED = re.compile(r"([^,()]+)(?:, ([^,()]+)| \(([^()]+)\))")


def is_government(name: str) -> bool:
    """So that a body which is entered under it has first indicator 1."""
    return any(found.place.is_area for found in gazetteer.places_named(name))


def _qualifier(place: Place) -> str:
    """Nothing for what runs through several countries or states."""
    countries, states = (
        [area.name for area in place.areas if area.kind == kind]
        for kind in (Kind.COUNTRY, Kind.STATE)
    )
    if len(countries) != 1 or place.kind == Kind.COUNTRY:
        return ""
    if countries[0] not in _FEDERATIONS:
        return _ABBREVIATED.get(countries[0], countries[0])
    if len(states) != 1:
        return ""
    return "Ga." if states[0] == "Georgia" else _ABBREVIATED.get(states[0], states[0])


def _of_the_gazetteer(place: Place) -> str:
    name = place.name
    if place.kind == Kind.RIVER and not re.search(r"\b(?:River|Creek|R[ií]o|Canal)\b", name):
        name += " River"
    qualifier = _qualifier(place)
    return _OWN_FORMS.get((place.name, place.kind)) or name + f" ({qualifier})" * bool(qualifier)


def is_of_gazetteer(record: Record) -> bool:
    return bool(gazetteer.geonames_id(record.id)) or record.id.startswith("place:")


def place_heading(name: str, record: Record | None) -> str:
    if record and record.name:
        own_id = gazetteer.geonames_id(record.id) or record.id.removeprefix("place:")
        if place := gazetteer.place_with_id(own_id):
            return _of_the_gazetteer(place)
    qualifier = record.qualifiers[0] if record and record.qualifiers else None
    if own := _QUALIFIED.fullmatch(name):
        name, qualifier = own[1], own[2] or own[3]
    return f"{name} ({_ABBREVIATED.get(qualifier, qualifier)})" if qualifier else name
