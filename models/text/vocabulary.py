"""One name for each disease, whatever a report calls it."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from models.text.words import WORD, Phrases, fold, words_of

PACKAGED = Path(__file__).with_name("diseases.toml")
GROUPS = ("diseases", "animal_diseases", "syndromes")
FLU_SUBTYPE = re.compile(r"h(\d\d?)(n\d\d?|nx)(v?)(?:pdm\d*)?|h(5|7|9)")


@dataclass(frozen=True, slots=True)
class Disease:
    name: str
    group: str
    subtype: str | None = None


class Vocabulary:
    """`own` adds diseases, or synonyms of the packaged ones, and wins where both have a phrase."""

    def __init__(self, own: Mapping[str, Sequence[str]] | None = None) -> None:
        packaged = tomllib.loads(PACKAGED.read_text(encoding="utf-8"))
        self.narrower: dict[str, list[str]] = packaged["narrower"]
        entries: dict[tuple[str, ...], tuple[Disease, bool]] = {}

        def add(disease: Disease, phrases: Sequence[str]) -> None:
            entries.update({words_of(phrase): (disease, phrase.isupper()) for phrase in phrases})

        for group in GROUPS:
            for name, synonyms in packaged[group].items():
                add(Disease(name, group), [name, *synonyms])
        add(entries["covid",][0], ["covid-19"])
        for name, synonyms in (own or {}).items():
            add(entries.get(words_of(name), (Disease(name, "diseases"),))[0], [name.lower(), *synonyms])
        entries.pop((), None)
        self.phrases = Phrases(entries)

    def match(self, words: Sequence[str], written: Sequence[str], start: int) -> tuple[int, Disease] | None:
        """Return the end and the meaning of the name that begins at `start`."""
        if words[start][0] == "h" and (subtype := FLU_SUBTYPE.fullmatch(words[start])):
            return start + 1, influenza(subtype)
        if (found := self.phrases.match(words, start)) is None:
            return None
        end, (disease, is_acronym) = found
        if is_acronym and not written[start].isupper() and not is_pronounced(words[start], written[start]):
            return None
        # "hepatitis a year after" does not name hepatitis A.
        if end - start > 1 and written[end - 1] == "a":
            return self.match(words[: end - 1], written, start)
        return end, disease

    def family(self, name: str) -> set[str]:
        """The disease with its broader and narrower names, any of which a report may use for it."""
        broader = {general for general, narrower in self.narrower.items() if name in narrower}
        return {name, *broader, *self.narrower.get(name, ())}

    def resolve(self, name: str) -> Disease | None:
        """Return the first disease in a label."""
        written = [match[0] for match in WORD.finditer(name)]
        words = [fold(word) for word in written]
        found = (self.match(words, written, start) for start in range(len(words)))
        return next((match[1] for match in found if match), None)


def is_pronounced(word: str, written: str) -> bool:
    """British papers write Sars, Mers and Aids."""
    return word in ("sars", "mers", "aids") and written.istitle()


def influenza(subtype: re.Match[str]) -> Disease:
    haemagglutinin, neuraminidase, variant, alone = subtype.groups()
    is_human = f"{haemagglutinin}{neuraminidase}" in ("1n1", "1n2", "2n2", "3n2")
    name = "swine influenza" if variant else "influenza" if is_human else "avian influenza"
    label = f"H{alone}" if alone else f"H{haemagglutinin}{neuraminidase}".upper() + variant
    return Disease(name, "diseases", label)
