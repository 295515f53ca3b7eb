"""Trim titles and functions from personal names, for the corpora whose spans include them."""

import re
from collections.abc import Sequence

_PARTICLES = """
    von v. vom zu van der den ten ter de du des d' d’ la le di da del della af el al ben
"""
_WHOLE_TITLES = """
    herrn? herren hrn? frau fräulein frl dr prof gr[aä]f(en|in)? baron(in|s|ne|esse)? freiherrn?
    fürst(en|in)? prinz(en|essin)? printz könig(s|in)? kaiser(s|in)? papst lord lady sir mylord don
    emir brüder mm mmes? mlles? me mgr vve veuve monsieur madame mademoiselle messieurs abbé père
    comte(sse)? marquis(e)? duc(hesse)? prince(sse)? roi reine général docteur colonel préfet
    keizer(in)? koning(in)? graaf prins(es(san)?|en)? jhr mr heer mrs miss
    herrar(ne)? hrr fru fröken lm frih kejsar(en?)? d:r kapten biskop grefwe grefve konung(en)?
    hrat? herra rouva neiti tri fil keisari\\w* kuningas kauppias kapteeni kreiwi kreivi
    abg past secrétaire
"""
_ENDINGS = """
    minister pr[äée]sident direktor kanzler sekretär hauptmann meister herzog bischof professor
    (hof|regierungs|geheim|stadt|bundes|national)rath? general oberst leutnant abgeordnete sänger
    major vorstand arzt pfarrer guvernör handlande pastor rådet konsul majesteet ylioppila
    deputerade ministrar senaattori tohtori ruhtinas maisteri apteekkari talollinen opettaja
"""
_TITLE = re.compile(
    rf"({'|'.join(_WHOLE_TITLES.split())})\.?|.*({'|'.join(_ENDINGS.split())})\w{{0,4}}",
    re.IGNORECASE,
)


def is_title(word: str) -> bool:
    return bool(_TITLE.fullmatch(word.replace("-", "")))


def name_within(words: Sequence[str], is_french: bool) -> range:
    """Which of a span's words are the name: none, if it is only an office."""
    start, end = 0, len(words)
    for at, word in enumerate(words):
        follows = words[at + 1] if at + 1 < len(words) else ""
        has_name = any(before[0].isupper() for before in words[start:at])
        if word == "," and has_name and (follows.islower() or is_title(follows)):
            end = at
            break
        if word in (",", ":") and start:  # Professor der Kunstgeschichte, Hermann Grimm
            start = at + 1 if words[start].islower() else start
        is_monsieur = is_french and word in ("M.", "M") and at == 0
        is_descriptive = word.islower() and len(word) > 3 and word not in _PARTICLES.split()
        is_surname = has_name and not follows and word[0].isupper()  # Karl König
        if is_monsieur or (is_title(word) and not is_surname) or is_descriptive:
            if has_name and not any(later[0].isupper() for later in words[at + 1 :]):
                end = at
                break
            start = at + 1
    while start < end and not (words[start][0].isupper() or words[start] in _PARTICLES.split()):
        start += 1
    while start < end and not words[end - 1][0].isalnum() and words[end - 1] != ")":
        end -= 1
    return range(start, end if any(word[0].isupper() for word in words[start:end]) else start)
