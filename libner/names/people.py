"""Link people and bodies to the library's authority records."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_low

from libner.documents import Mention
from libner.names import east_asian, english, filing, usage
from libner.names.base_forms import unproven_bases
from libner.names.bodies import link_bodies
from libner.names.customs import Customs, customs_in
from libner.names.evidence import Evidence, Levels, Link, Verdict
from libner.names.forenames import is_forename, other_forms, sex_by_title, sex_of
from libner.names.forms import Form, form_of, forms_of
from libner.names.lifetimes import Life, Setting, Years, is_unborn, weigh, years_in, years_written
from libner.names.likeness import OWN_NAME, TITLE, Fit, fit_of, forename_fit, person_of
from libner.names.name_parts import life_dates, parts_of
from libner.names.odds import Odds, is_from_a_large_file, verdict_on
from libner.names.records import Record
from libner.names.referents import Referent
from libner.names.spellings import PERSON, name_of
from libner.names.usage import MADE_UP, SOLE, Standing, Usage

# The odds on a record that fits perfectly, by the kind of name and the `Standing` of its file.
_FULL = (50.0, 20.0, 20.0, 4.0)
_INITIALS = (50.0, 12.0, 10.0, 0.6)
_INITIAL = (30.0, 7.0, 2.5, 0.1)
_OWN_NAME = (30.0, 10.0, 8.0, 0.6)  # Voltaire, Queen Victoria
_TITLED = (50.0, 8.0, 1.0, 0.02)
_BARE = (50.0, 1.5, 0.5, 0.01)
_BY_LEVEL = (1.0, 4.0, 12.0, 25.0)  # of a bearer of the name in other documents
_GOOD_FIT = 0.45
_RARE_SURNAME = 20  # records
_REACH, _MENTIONS_READ, _MOST_CREATORS, _MOST_COMPANY = 120, 3, 20, 50
_LATE = re.compile(r"\b[Tt]he late (?:[A-Z][a-z]+\.? ){0,2}\Z")
_EMINENT = english.BY_FORENAME | english.word_set("admiral gen general gov governor pres president")


@dataclass(eq=False)
class _Sought:
    """One person of the document, and the records that may be meant."""

    form: Form
    life: Life
    referent: Referent | None = None  # a creator need not be named in the text
    fits: dict[Record, Fit] = field(default_factory=dict)
    of_surname: int | None = None  # how many records have it, unless too many
    is_crowded: bool = False  # some namesakes could not be looked at
    base: str | None = None  # of an inflected name, as other documents spell it

    @property
    def is_full(self) -> bool:
        return bool(self.form.given or self.form.number)

    def may_have_lived(self, life: Life, written: Years | None) -> bool:
        agrees = self.life.agrees_with(life)
        return not is_unborn(life, written) if agrees is None else agrees

    @property
    def good_fits(self) -> list[Record]:
        return [r for r, fit in self.fits.items() if fit.degree >= _GOOD_FIT and not r.is_doubtful]


def _sought(referent: Referent, text: str) -> _Sought:
    name, forms = referent.name, [form_of(referent.name.in_english or referent.name.spelling)]
    given = next((one.mention for one in referent.mentions if one.name.key == name.key), None)
    if given and given.source == "document":  # a heading may spell its initials out
        whole = forms_of(text[given.start : given.end])
        forms += (form for form in whole if form.last == forms[0].last)
    form = max(forms, key=lambda form: len("".join(form.given)))
    titles = frozenset(filter(None, (one.name.title for one in referent.mentions)))
    return _Sought(
        form._replace(titles=form.titles | titles), Life(referent.born, referent.died), referent
    )


def _creators(evidence: Evidence) -> Iterator[_Sought]:
    for creator in (evidence.metadata.creator or "").split("; ")[:_MOST_CREATORS]:
        if (form := form_of(creator)).given and form.last:
            yield _Sought(form, Life(*life_dates(parts_of(creator).dates)))


def _narrower_keys(one: _Sought) -> list[str]:
    """The first of them holds nearly all namesakes."""
    form, keys = one.form, filing.narrowest_keys(one.form)
    if form.given and len(first := form.given[0]) > 1:
        others = (filing.forename_key(form, name) for name in sorted(other_forms(first)))
        keys = [filing.forename_key(form, first), *keys, *others]
    year = one.life.born or one.life.died
    return [*keys, filing.year_key(form, year)] if year else keys


def _find(people: Sequence[_Sought], evidence: Evidence) -> None:
    """Give each the records that the name fits and the years allow."""
    filed_under, written = evidence.authorities.filed_under, years_written(evidence.metadata)
    filed = filed_under({filing.surname_key(one.form) for one in people})
    crowded = [one for one in people if filed.get(filing.surname_key(one.form), ()) is None]
    narrower = filed_under({key for one in crowded for key in _narrower_keys(one)})
    for one in people:
        records = filed.get(filing.surname_key(one.form), ())
        if records is None:
            found = [narrower.get(key, ()) for key in _narrower_keys(one)]
            records = [record for some in found for record in some or ()]
            one.is_crowded = not found or found[0] is None
        else:
            one.of_surname = len(records)
        for record in records:
            person = person_of(record)
            if (
                one.may_have_lived(person.life, written)
                and (fit := fit_of(one.form, person)).degree
            ):
                one.fits[record] = fit


def _respell(one: _Sought, base: str) -> None:
    one.form = one.form._replace(last=(*one.form.last[:-1], *form_of(base).last[-1:]))


def _find_base_forms(people: Sequence[_Sought], evidence: Evidence, customs: Customs) -> None:
    """`Schillers` is Schiller if the records have only him, or other documents mostly do."""
    known, filed_under = Usage(evidence), evidence.authorities.filed_under
    for one in people:
        if not one.referent or one.referent.uri:
            continue
        name, spans = one.referent.name, (named.mention for named in one.referent.mentions)
        may_be = all(customs.may_be_inflected(evidence.text, m.start, m.end) for m in spans)
        possible = unproven_bases(name.spelling, customs)
        bases = {name_of(base, PERSON).key: base for base in possible if form_of(base).last}
        usual = known.usual_base(name.key, bases if may_be else ())
        if evidence.authorities and bases:
            keys = {filing.surname_key(form_of(base)): base for base in bases.values()}
            filed = filed_under({own := filing.surname_key(one.form), *keys})
            if filed.get(own, ()) is None or filed.get(own):
                continue
            if listed := [base for key, base in keys.items() if filed.get(key)]:
                _respell(one, listed[0])
        if usual:
            _respell(one, bases[usual])
            one.base = bases[usual]


def _find_respelt(people: Sequence[_Sought], evidence: Evidence, customs: Customs) -> None:
    """A `Carl` whom no record fits may be listed as `Karl`."""
    for one in people:
        given = () if one.good_fits else one.form.given
        for forename in customs.respellings(given[0]) if given and len(given[0]) > 1 else ():
            other = _Sought(one.form._replace(given=(forename, *given[1:])), one.life)
            _find([other], evidence)
            if other.good_fits:
                one.form, one.fits = other.form, other.fits
                break


def _prior(form: Form, fit: Fit) -> Sequence[float]:
    if form.given:
        return _FULL if len(form.given[0]) > 1 else _INITIALS if form.given[1:] else _INITIAL
    if form.number or (form.last[1:] and fit.degree == 1) or east_asian.is_full(form.last[0]):
        return _FULL
    if form.titles:
        return _OWN_NAME if form.titles & english.BY_FORENAME else _TITLED
    return _OWN_NAME if fit.reason == OWN_NAME and not is_forename(form.last[0]) else _BARE


def _is_catalogued(mention: Mention) -> bool:
    """Authors and subject headings are whom a national file holds."""
    return mention.role == "creator" or mention.source == "document"


def _in_a_large_file(one: _Sought, record: Record) -> float:
    """A rare name is seldom shared by chance, and the famous have many variants."""
    form = one.form
    if one.of_surname is None:
        rarity = 0.5 if form.given and is_forename(form.given[0]) else 1.0
    else:
        rarity = 6.0 if one.of_surname <= _RARE_SURNAME else 3.0
    if form.given[1:] and any(theirs.given[1:] for theirs in person_of(record).forms):
        rarity *= 5
    if not one.referent or any(_is_catalogued(named.mention) for named in one.referent.mentions):
        rarity *= 5
    fame = min(40.0, (1 + len(record.variants) / 3) ** 1.5)
    return float(rarity * fame / (1 + 0.05 * len(one.fits)) / (20 if one.is_crowded else 1))


class _Linker:
    """For one document."""

    def __init__(self, people: Sequence[_Sought], evidence: Evidence) -> None:
        self._people, self._evidence = people, evidence
        self._usage = Usage(evidence)
        self._written = years_written(evidence.metadata)
        self._surnames = Counter(one.form.last[-1] for one in people if one.is_full)
        sole = [good[0] for one in people if one.is_full and len(good := one.good_fits) == 1]
        self._company = [person_of(record).life for record in sole[:_MOST_COMPANY]]
        self._named_in_full: set[Record] = set()
        self._by_forename: dict[str, list[Record]] = {}

    @cached_property
    def _period(self) -> list[int]:
        years = years_in(self._evidence.text)
        return [median_low(years)] if years else []

    def _setting(self, one: _Sought) -> Setting:
        text = self._evidence.text
        read = [named.mention for named in one.referent.mentions] if one.referent else []
        sides = [
            (text[max(0, m.start - _REACH) : m.start], text[m.end : m.end + _REACH])
            for m in read[:_MENTIONS_READ]
        ]
        nearby = (f"{a.rpartition(chr(10))[2]} {b.partition(chr(10))[0]}" for a, b in sides)
        return Setting(
            self._written,
            " ".join(nearby),
            self._period,
            " ".join(one.form.words),
            self._company,
            is_late=any(_LATE.search(before[-40:]) for before, _ in sides),
            is_addressed=bool(one.form.titles & {"mr", "mrs", "miss", "ms", "herr", "frau"}),
            is_full=one.is_full,
            is_bare=not one.is_full and not one.form.titles,
            is_eminent=bool(one.form.titles & _EMINENT),
        )

    def _odds(self, one: _Sought, bearers: Levels | None = None) -> Iterator[Odds]:
        """Without `bearers`, by the document alone."""
        if not one.fits:
            return
        lives = {r: person_of(r).life for r in one.fits}
        namesakes = [(record, lives[record], fit.degree) for record, fit in one.fits.items()]
        best = max(fit.degree for fit in one.fits.values())
        setting = self._setting(one)
        weights = weigh(namesakes, setting)
        is_titled = any(fit.reason == TITLE for fit in one.fits.values())
        for (record, fit), (factor, sign) in zip(one.fits.items(), weights, strict=True):
            prior, odds = _prior(one.form, fit), fit.degree * (fit.degree / best) ** 2 * factor
            if is_from_a_large_file(record, self._evidence.authorities):
                odds *= prior[Standing.LARGE] * _in_a_large_file(one, record)
            else:
                odds *= prior[Standing.OTHER if bearers is None else self._usage.standing(record)]
                odds *= (3 if setting.is_bare else 1.5) if record.description else 1
            if one.life.agrees_with(lives[record]):
                odds, sign = 1000 * fit.degree, "life dates"
            elif fit.reason == TITLE or not is_titled:  # the list itself says who Miss Grey is
                if record in self._named_in_full and not one.is_full:
                    odds, sign = odds * _BY_LEVEL[usage.NAMED], "named in full in the document"
                if (level := (bearers or {}).get(record.id, 0)) >= (SOLE if one.is_full else 1):
                    odds, sign = odds * _BY_LEVEL[level], sign or "named in full in other documents"
            yield Odds(record, odds, "; ".join(filter(None, (fit.reason, sign))))

    def _note(self, one: _Sought, link: Link | None) -> None:
        """Say whom the document names in full."""
        form = one.form
        if link and one.is_full:
            self._usage.note_bearer(form.last[-1], link.record.id)
        elif one.referent and form.given:
            has_own_entity = one.referent.uri or one.life.span
            key = "" if has_own_entity else one.referent.name.key
            self._usage.note_bearer(form.last[-1], MADE_UP + key)
        if form.given and self._evidence.authorities:
            self._usage.note_bearer(form.given[0], link.record.id if link else MADE_UP)
        if link and form.given:
            self._named_in_full.add(link.record)
            self._by_forename.setdefault(form.given[0], []).append(link.record)

    def _add_known(self, one: _Sought, bearers: Levels) -> None:
        """People whom the keys do not find: by a forename, or by a crowded surname."""
        with_uri = self._evidence.authorities.with_uri
        records = [with_uri(id_) for id_ in sorted(bearers) if not id_.startswith(MADE_UP)]
        for record in (*records, *self._by_forename.get(one.form.last[-1], ())):
            if record and one.may_have_lived((person := person_of(record)).life, self._written):
                fit = max(fit_of(one.form, person), forename_fit(one.form, person))
                if fit.degree:
                    one.fits[record] = fit

    def _sole_bearer(self, one: _Sought) -> Link | None:
        """A bare `Lincoln` is the one Lincoln whom other documents keep naming in full."""
        form, reason = one.form, "surname; the only one named in full in other documents"
        if form.titles - english.MISTER - english.OFFICES or one.life.span:
            return None
        if (
            is_forename(word := form.last[-1])
            or word in english.NO_SURNAMES
            or self._surnames[word]
        ):
            return None
        bearers = self._usage.bearers(form, is_narrow=True)
        identity = next((id_ for id_, level in bearers.items() if level == SOLE), MADE_UP)
        if not identity.startswith(MADE_UP):
            record = next(
                (r for r, fit in one.fits.items() if r.id == identity and fit.degree > 0.15), None
            )
            return Link(record, 0.8, reason) if record else None
        full = form_of(name := identity.removeprefix(MADE_UP))
        sex = sex_by_title(form.titles)
        if not full.given or full.titles or (sex and sex_of(full) not in (sex, None)):
            return None
        return Link(Record(PERSON, identity, name.title()), 0.8, reason)

    def _verdict(self, one: _Sought, alone: Verdict) -> Verdict:
        if alone.link and (year := one.life.born or one.life.died):
            is_undated = not person_of(alone.link.record).life.span
            if is_undated and self._usage.has_several_lives(alone.link.record, year):
                return Verdict(None, (alone.link._replace(confidence=0.5),))
        if one.is_full and (alone.link or not one.fits or one.life.span):
            return alone
        verdict = alone
        if self._evidence.authorities:
            bearers = self._usage.bearers(one.form)
            if not one.is_full:
                self._add_known(one, bearers)
            verdict = verdict_on(self._odds(one, bearers))
        if not verdict.link and not one.is_full and (link := self._sole_bearer(one)):
            return Verdict(link)
        return verdict

    def verdicts(self) -> dict[Referent, Verdict]:
        authorities = self._evidence.authorities
        alone = {}
        for one in self._people:
            if uri := one.referent and one.referent.uri:
                record = authorities.with_uri(uri) if authorities else None
                is_known = record and not record.is_doubtful
                alone[one] = Verdict(Link(record, 1.0, "URI") if record and is_known else None)
            else:
                alone[one] = verdict_on(self._odds(one))
        for one, verdict in alone.items():
            self._note(one, verdict.link)
        if authorities:
            full = (one for one in self._people if one.is_full and one.referent)
            self._usage.note_coverage([one.good_fits for one in full])
        return {
            one.referent: verdict if one.referent.uri else self._verdict(one, verdict)
            for one, verdict in alone.items()
            if one.referent
        }


def link(referents: Sequence[Referent], evidence: Evidence) -> dict[Referent, Verdict]:
    """`referents` are all the document's. The answer has those about which it has a view."""
    people = [_sought(one, evidence.text) for one in referents if one.name.type == PERSON]
    people = [one for one in people if one.form.last and len(one.form.last[-1]) > 1]
    verdicts = {}
    if (customs := customs_in(evidence.text, evidence.metadata.language)) and customs.inflects:
        _find_base_forms(people, evidence, customs)
    if evidence.authorities:
        creators = list(_creators(evidence))
        lives = {one.form.words: one.life for one in creators if one.life.span}
        for one in people:
            one.life = one.life if one.life.span else lives.get(one.form.words, one.life)
        people += creators
        _find(people, evidence)
        if customs:
            _find_respelt(people, evidence, customs)
        bodies = [one for one in referents if one.name.type not in (PERSON, "LOC") and not one.uri]
        verdicts = link_bodies(bodies, referents, evidence)
    verdicts |= _Linker(people, evidence).verdicts()
    for one in people:
        if one.referent and one.base and not (own := verdicts[one.referent]).link:
            record = Record(PERSON, MADE_UP + name_of(one.base, PERSON).key, one.base)
            verdicts[one.referent] = own._replace(link=Link(record, 0.8, "an inflected form"))
    return {one: verdict for one, verdict in verdicts.items() if verdict != Verdict()}


def levels(documents: Mapping[str, int]) -> Levels:
    """For one of this module's topics, from the number of documents that gave each feature."""
    return usage.levels(documents)
