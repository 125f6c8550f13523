"""Numbers in digits, with any separator, or in English words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from text_to_num import text2num

from models.errors import TocsinError
from models.text.words import words_of

CARDINALS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred
    thousand million""".split()
)
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
RANKS = {word: rank for rank, word in enumerate(ORDINALS, 1)}
NOTHING = frozenset({"no", "none", "nobody"})
SCALES = {"dozen": 12, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7, "billion": 10**9}
FIRST_WORDS = CARDINALS | NOTHING | set(RANKS) | {"dozen"}
DIGITS = re.compile(r"(\d[\d,.' ]{0,14}?)(?:[.,](\d\d?))?(st|nd|rd|th)?")
LABELS = frozenset(
    """week type level phase table figure grade stage clade serotype serogroup genotype lineage category annex
    article aged ages no # $ £ €""".split()
)
LONGEST_IN_WORDS = 12


@dataclass(frozen=True, slots=True)
class Number:
    value: int
    form: str  # digits, words, nothing, ordinal or other: a fraction, a measure or a label

    @property
    def can_count(self) -> bool:
        return self.form not in ("ordinal", "other")


def match_number(words: Sequence[str], start: int) -> tuple[int, Number] | None:
    """Return the end and the value of the number that begins at `start`."""
    word = words[start]
    if word in NOTHING and not re.match(r"[.\d]", "".join(words[start + 1 : start + 2])):
        return start + 1 + (list(words[start : start + 2]) == ["no", "one"]), Number(0, "nothing")
    if word in RANKS:
        return start + 1, Number(RANKS[word], "ordinal")
    if word == "dozen":
        return start + 1, Number(
            6 if list(words[max(start - 2, 0) : start]) == ["half", "a"] else 12, "words"
        )
    scale = SCALES.get(words[start + 1], 1) if start + 1 < len(words) else 1
    if digits := DIGITS.fullmatch(word):
        whole, decimals, suffix = digits.groups()
        if scale > 1 and re.fullmatch(r"\d+\.\d+", word):
            whole, decimals = word.split(".")
        value = float(f"{re.sub('[^0-9]', '', whole) or 0}.{decimals or 0}") * scale
        is_other = (decimals and scale == 1) or is_label(words, start)
        form = "ordinal" if suffix else "other" if is_other else "digits"
        return start + 1 + (scale > 1), Number(round(value), form)
    return match_spelt(words, start) if word in CARDINALS else None


def is_label(words: Sequence[str], at: int) -> bool:
    """Week 12, case no. 3 and $40 count nothing."""
    before = ["", "", *words[max(at - 2, 0) : at]]
    names_it = before[-1] in LABELS and before[-2] not in ("this", "last", "past", "a", "the", "per")
    names_it |= before[-1] in ("case", "patient") and list(words[at + 1 : at + 2]) == [":"]
    return names_it or " ".join(before[-2:]) in ("no .", "n .", "nos .", "fig .", "age of")


def match_spelt(words: Sequence[str], start: int) -> tuple[int, Number] | None:
    last = start + 1
    while last < min(len(words), start + LONGEST_IN_WORDS) and (
        words[last] in CARDINALS or (words[last] == "and" and words[last - 1] in ("hundred", "thousand"))
    ):
        last += 1
    for end in range(last, start, -1):
        if words[end - 1] == "and":
            continue
        with suppress(ValueError):
            value, following = (
                text2num(" ".join(words[start:end]), "en"),
                words[end] if end < len(words) else "",
            )
            if following in ("dozen", "lakh", "crore"):
                return end + 1, Number(value * SCALES[following], "words")
            if value >= 20 and value % 10 == 0 and RANKS.get(following, 10) < 10:
                return end + 1, Number(value + RANKS[following], "ordinal")
            return end, Number(value, "other" if is_label(words, start) else "words")
    return None


def first_number(phrase: str) -> int:
    words = words_of(phrase)
    for start in range(len(words)):
        if found := match_number(words, start):
            return found[1].value
    raise TocsinError(f"'{phrase}' holds no number.")
