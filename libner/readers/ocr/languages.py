"""Which of Tesseract's models read a language and script, and how to get one that is missing."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from libner.languages import normalise_languages

INSTALL = "install Tesseract (Debian and Ubuntu call it tesseract-ocr)"

_FRAKTUR = "Latf"
_SCRIPTS = {  # by their names and numbers in ISO 15924
    _FRAKTUR: "latf|217|fraktur|black ?letter",
    "Latn": "latn|215|antiqua",
    "Cyrl": "cyrl|220",
    "Hant": "hant|502",
}
_GERMAN_FRAKTUR = ("frk", "deu_latf")  # one model, which its makers renamed
_ANY_FRAKTUR = ("Fraktur", "script/Fraktur")
_MODELS = {  # those that are not called by their language's three letters
    ("zh", None): "chi_sim",
    ("zh", "Hant"): "chi_tra",
    ("sr", "Latn"): "srp_latn",
    ("az", "Cyrl"): "aze_cyrl",
    ("uz", "Cyrl"): "uzb_cyrl",
    ("nb", None): "nor",
    ("nn", None): "nor",
    ("tl", None): "fil",
    ("ku", None): "kmr",
    ("gmh", None): "deu",
    ("dum", None): "nld",
}
_NO_LANGUAGE = ("mul", "osd", "equ")


def script_in(values: Iterable[str | None]) -> str | None:
    """The script that a value such as `de-Latf`, `217` or `German (Fraktur)` names."""
    written = " ".join(filter(None, values)).lower().replace("_", " ")
    return next((s for s, names in _SCRIPTS.items() if re.search(rf"\b({names})\b", written)), None)


def language_of(models: Iterable[str]) -> str | None:
    """As the index has it."""
    named = {model: language for (language, _), model in reversed(_MODELS.items()) if "_" in model}
    named |= dict.fromkeys(_GERMAN_FRAKTUR, "de")
    return normalise_languages(
        named.get(m, m[:3]) for m in models if m[0].islower() and "/" not in m
    )


@dataclass(frozen=True)
class Languages:
    installed: frozenset[str] | None  # Tesseract's models; None if there is no Tesseract
    option: str | None = None  # the collection's --ocr-language
    language: str | None = None  # from the librarian's sheet or a sidecar
    script: str | None = None

    @property
    def asked(self) -> list[str]:
        """The option's models. It may give their own names, or languages."""
        models = []
        for name in filter(None, map(str.strip, re.split("[+,]", self.option or ""))):
            language, script = normalise_languages([name]), script_in([name])
            is_model = name in (self.installed or ()) or re.fullmatch("[a-z]{3}_[a-z_]{3,}", name)
            if is_model or not (language or script):
                models.append(name)
            else:
                models += self._models_of(language, script)
        return list(dict.fromkeys(models))

    def wanted(self, language: str | None, script: str | None) -> list[str]:
        """For a file that says this of itself. The option fills in what metadata leaves open."""
        codes = [c for c in (self.language or language or "").split(",") if c not in _NO_LANGUAGE]
        script, asked = self.script or script, self.asked
        if not any(codes):
            return asked or self._models_of(None, script)
        models = []
        for code in codes:
            chosen = [m for m in asked if not script and language_of([m]) in (code, None)]
            models += chosen or self._models_of(code, script)
        return list(dict.fromkeys(models))

    def missing(self, models: Iterable[str]) -> list[str]:
        return [model for model in models if model not in (self.installed or ())]

    def remedy(self, models: Iterable[str]) -> str | None:
        """What has to be installed before all of these can be used."""
        if self.installed is None:
            return INSTALL
        if not (missing := self.missing(models)):
            return None
        names = (re.sub("(script/)?Fraktur", "script-frak", m).replace("_", "-") for m in missing)
        packages = ", ".join(f"tesseract-ocr-{name.lower()}" for name in names)
        listed = ", ".join(missing)
        return f"install Tesseract's language {listed} (Debian and Ubuntu call it {packages})"

    def _first_installed(self, *models: str) -> str:
        return next((model for model in models if model in (self.installed or ())), models[0])

    def _models_of(self, language: str | None, script: str | None) -> list[str]:
        fraktur = self._first_installed(*_GERMAN_FRAKTUR, *_ANY_FRAKTUR)
        if language == "frk" or (script == _FRAKTUR and language in ("de", None)):
            return [fraktur]
        if script == _FRAKTUR:
            return [self._first_installed(*_ANY_FRAKTUR, *_GERMAN_FRAKTUR)]
        if language in (None, "en"):
            return ["eng"]
        if language == "de" and not script:  # catalogues seldom say which type a book is set in
            return ["deu", fraktur] if fraktur in (self.installed or [fraktur]) else ["deu"]
        from iso639 import Lang

        named = _MODELS.get((language, script)) or _MODELS.get((language, None))
        return [named or Lang(language).pt2t or language]
