"""What the count tagger sees of each token."""

from collections.abc import Iterator, Sequence

from models.text.cues import CLASSES, KIND_CUES, cue
from models.text.numbers import Number
from models.text.reading import Sentence

REACH = 10
LONGEST_NGRAM = 6
MODIFIERS = frozenset("STATUS NEW REPORT <disease> <syndrome> <adjective> human and or related".split())
ASIDES = frozenset("have has had were was are is been being also now since so PERSON".split())
TO_A_WHOLE = frozenset("of out to - – or /".split())
OF_A_WHOLE = frozenset("the its their PART country ' s <number> <place>".split())
FATES = frozenset({"DEATH", "HOSPITAL", "WELL"})
NOUNS = KIND_CUES | {"PERSON"}


def paper_features(sentence: Sentence) -> list[list[str]]:
    """Stanford NER's usual set: neighbouring words, word shape, and character n-grams up to 6."""
    written = [sentence.text[token.start : token.end] for token in sentence.tokens]
    padded = ["", "", *(word.lower() for word in written), "", ""]
    return [
        [
            f"shape={'9' if word[0].isdigit() else 'A' if word[0].isupper() else 'a'}",
            *(f"{offset}={padded[at + 2 + offset]}" for offset in range(-2, 3)),
            *(f"^{word[:size]}" for size in range(2, min(len(word), LONGEST_NGRAM) + 1)),
            *(f"{word[-size:]}$" for size in range(2, min(len(word), LONGEST_NGRAM) + 1)),
            *(f"before={near}" for near in padded[max(at - 2, 0) : at + 2]),
            *(f"after={near}" for near in padded[at + 3 : at + 7]),
        ]
        for at, word in enumerate(written)
    ]


def cue_features(sentence: Sentence) -> list[list[str]]:
    """The decision falls on the number, so the other tokens get only what ends its phrase."""
    cues = [cue(word) for word in sentence.words]
    return [
        number_features(sentence, cues, at)
        if type(token.entity) is Number
        else [cues[at], "<" + cues[at - 1]]
        for at, token in enumerate(sentence.tokens)
    ]


FEATURES = {"cues": cue_features, "paper": paper_features}


def number_features(sentence: Sentence, cues: Sequence[str], at: int) -> list[str]:
    number = sentence.tokens[at].entity
    assert isinstance(number, Number)
    edge = ["<edge>"] * 3
    left = [*cues[max(at - REACH, 0) : at][::-1], *edge]
    right = [*without_brackets(cues[at + 1 : at + 1 + 2 * REACH]), *edge]
    core = [word for word in right if word not in MODIFIERS]
    verb = [word for word in core if word not in ASIDES]
    before, after = nearest_kind(left), nearest_kind(right)
    whole = [word for word in after_whole(right) if word not in MODIFIERS]
    fate = next((word for word in until_number(right) if word in FATES), "")
    token = sentence.tokens[at]
    phrases = {
        "form": number.form,
        "size": min(len(str(number.value)), 5) if number.value > 1 else f"is{number.value}",
        "l1": left[0],
        "l2": f"{left[1]} {left[0]}",
        "l3": f"{left[2]} {left[1]} {left[0]}",
        "r1": right[0],
        "r2": f"{right[0]} {right[1]}",
        "r3": f"{right[0]} {right[1]} {right[2]}",
        "word_l1": sentence.word(at - 1),
        "word_r1": sentence.word(at + 1),
        "word_r2": sentence.word(at + 2),
        "around": f"{left[0]} {cues[at + 1] if at + 1 < len(cues) else ''}",
        "head": core[0],
        "form_head": f"{number.form} {core[0]}",
        "head2": f"{core[0]} {core[1]}",
        "verb": verb[0],
        "verb2": f"{verb[0]} {verb[1]}",
        "before": before,
        "after": after,
        "head_before": f"{head_class(core[0])} {before}",
        "head_after": f"{head_class(core[0])} {after}",
        "l1_before": f"{left[0]} {before}",
        "l1_after": f"{left[0]} {after}",
        "both": f"{before} {after}",
        "head_any_before": f"{head_class(core[0])} {nearest_kind(cues[:at][::-1], True)}",
        "head_any_after": f"{head_class(core[0])} {nearest_kind(cues[at + 1 :], True)}",
        "head_form": f"{head_class(core[0])} {number.form}",
        "noun": head_class(whole[0]),
        "near_noun": next((word for word in until_number(whole[:3]) if word in NOUNS), ""),
        "fate": fate,
        "predicate": next((word for word in verb if word != "CASE"), ""),
        "noun_fate": f"{head_class(whole[0])} {fate}",
        "is_year": 1990 <= number.value <= 2050 and token.end - token.start == 4,
        "touches": shape(sentence.text[max(token.start - 2, 0) : token.start]),
        "touched": shape(sentence.text[token.end : token.end + 2]),
        "one_of": f"{number.value == 1} {right[0] == 'of'} {head_class(whole[0])}",
    }
    return [
        *(f"{name}={value}" for name, value in phrases.items()),
        *{f"L={word}" for word in until_number(left)},
        *{f"R={word}" for word in until_number(right)},
        *{f"S={word}" for word in cues if word in CLASSES or word[0] == "<"},
    ]


def after_whole(cues: Sequence[str]) -> Sequence[str]:
    """In "22 of the 27 states" and "5 to 10%" the noun comes after the second number."""
    at = 0
    while at < len(cues) - 3 and (cues[at] in TO_A_WHOLE or (at and cues[at] in OF_A_WHOLE)):
        at += 1
    return cues[at:]


def shape(characters: str) -> str:
    return "".join(
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in characters
    )


def without_brackets(cues: Sequence[str]) -> Iterator[str]:
    """In "12 (4%) died" the word after the number is "died"."""
    depth = 0
    for word in cues:
        depth += word == "("
        if not depth:
            yield word
        depth -= word == ")" and depth > 0


def until_number(cues: Sequence[str]) -> Sequence[str]:
    return cues[: cues.index("<number>")] if "<number>" in cues else cues


def nearest_kind(cues: Sequence[str], across_numbers: bool = False) -> str:
    kinds = KIND_CUES - {"UNIT", "THING"} if across_numbers else KIND_CUES
    return next((word for word in (cues if across_numbers else until_number(cues)) if word in kinds), "")


def head_class(word: str) -> str:
    """A number with no noun of its own takes its kind from further away."""
    is_bare = (
        not word.isalpha() or word in ASIDES or word in ("in", "of", "to", "from", "on", "with", "as", "at")
    )
    return word if word in CLASSES else "bare" if is_bare else "other"
