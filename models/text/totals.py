"""The candidates for an event's total of cases, deaths or people in hospital."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from models.text.count_features import MODIFIERS
from models.text.cues import CLASSES, cue
from models.text.documents import Kind
from models.text.linear import present
from models.text.ranker import Option
from models.text.story import Line, Story
from models.text.tagger import Mention

KIND_CUE = {"cases": "CASE", "deaths": "DEATH", "hospitalised": "HOSPITAL"}
STATUSES = frozenset("confirmed probable suspected suspect possible".split())
ONE_PERSON = frozenset("he she his her man woman boy girl patient male female case".split())
NATIONAL = frozenset("national nationwide nationally countrywide country all overall".split())
MOST_STATED = 60
MOST_PARTS = 6
UNLIKELY = 0.03
SURE = 0.8
A_CASE = re.compile(r"\ban? (single |fatal |imported )?case (of|in|was|has)\b")


class Stated(NamedTuple):
    line: Line
    mention: Mention


class Known(NamedTuple):
    """What was settled before this total is chosen."""

    diseases: set[str]
    country: str | None
    cases: Option | None = None

    def rules_out(self, line: Line) -> bool:
        """Whether the line is on another disease, or on a wider area than the cases were."""
        if self.diseases and line.diseases and self.diseases.isdisjoint(line.diseases):
            return True
        cases = self.cases.source if self.cases else None
        if not isinstance(cases, Stated) or line is cases.line:
            return False
        if line.is_worldwide:
            return not cases.line.is_worldwide and self.country is not None
        is_local = cases.line.names_locality and not cases.line.is_nationwide
        larger = (m.kind == "cases" and m.number.value > cases.mention.number.value for m in line.mentions)
        return is_local and line.is_nationwide and any(larger)


def total_options(story: Story, kind: Kind, known: Known) -> list[Option[int | None]]:
    """No total, one person who is described but not counted, each stated number, and sums of them."""
    stated = [Stated(line, mention) for line, mention in story.mentions if may_be(mention, kind)]
    stated = [source for source in stated if not known.rules_out(source.line)]
    stated = sorted(stated, key=lambda s: -s.mention.kinds[kind])[:MOST_STATED]
    stated.sort(key=lambda s: (s.line.number, s.mention.at))
    likely = [s for s in stated if s.mention.kind == kind]
    values = Counter(s.mention.number.value for s in likely)
    overview = overview_features(story, kind, likely, known)
    sums = list(sums_of_parts(likely))
    options: list[Option[int | None]] = [
        Option(None, {f"none:{name}": value for name, value in overview.items()}),
        Option(1, {f"one:{name}": value for name, value in overview.items()}),
    ]
    for source in stated:
        value = source.mention.number.value
        features = mention_features(source, kind, known) | among_features(source, likely, values)
        features["is_a_sum"] = any(total(parts) == value for _, parts in sums)
        features["is_summed"] = any(source in parts and is_disjoint(parts, values) for _, parts in sums)
        options.append(Option(value or None, features | against_cases(value, source, known), source))
    for how, parts in sums:
        features = sum_features(how, parts, values) | against_cases(total(parts), parts[0], known)
        options.append(Option(total(parts), features, parts[0]))
    if kind == "cases" and (overview["best_total"] > SURE or overview["a_case"]):
        return [option for option in options if option.answer]  # Labels often leave out a stated total.
    if kind == "hospitalised" and not (known.cases and known.cases.answer == 1):
        del options[1]
    return options


def may_be(mention: Mention, kind: Kind) -> bool:
    """In "the 13th case" the ordinal is no count, but it gives the total."""
    if mention.number.form == "ordinal":
        return KIND_CUE[kind] in map(cue, mention.sentence.words[mention.at : mention.at + 8])
    # Few labels give people in hospital, so there the tagger is not second-guessed.
    return mention.kind == kind if kind == "hospitalised" else mention.kinds[kind] > UNLIKELY


def log_odds(chance: float) -> float:
    return math.log((chance + 0.01) / (1.01 - chance))


def overview_features(story: Story, kind: Kind, likely: Sequence[Stated], known: Known) -> dict[str, float]:
    words = [word for line in story.lines for word in line.sentence.words]
    opening = [cue(word) for line in story.lines[:3] for word in line.sentence.words]
    own = [line for line in story.lines if KIND_CUE[kind] in line.cues]
    current = [s.mention for s in likely if s.mention.number.value and s.mention.basis != "background"]
    return {
        "bias": 1,
        f"counts={min(len(current), 3)}": 1,
        "best_total": max((m.kinds[kind] * m.bases["cumulative"] for m in current), default=0),
        "best_count": max((m.kinds[kind] for m in current), default=0),
        "log_largest": math.log1p(max((m.number.value for m in current), default=0)) / 4,
        "one_person": math.log1p(sum(word in ONE_PERSON for word in words)),
        "a_case": any(tells_of_a_case(line, kind) for line in story.lines[:4]),
        "year_old": min(words.count("old"), 3),
        "kind_lines": math.log1p(len(own)),
        "kind_occurs": max((line.occurs for line in own), default=0),
        "kind_of_one_person": any(ONE_PERSON.intersection(line.sentence.words) for line in own),
        "has_country": known.country is not None,
        "log_lines": math.log(len(story.lines) + 1) / 2,
        **present([f"cases={min(known.cases.answer or 0, 3)}"] if known.cases else []),
        **dict.fromkeys((f"opens={word}" for word in opening), 0.3),
        **dict.fromkeys((f"has={word}" for word in words if cue(word) in ("DEATH", "HOSPITAL", "CASE")), 0.5),
    }


def tells_of_a_case(line: Line, kind: Kind) -> bool:
    """As in "a laboratory-confirmed human case of plague"."""
    words = " ".join(word for word in line.sentence.words if cue(word) not in MODIFIERS)
    found = A_CASE.search(words) if line.occurs > 0.5 else None
    return found is not None and (kind == "cases" or (kind == "deaths" and "fatal" in found[0]))


def mention_features(source: Stated, kind: Kind, known: Known) -> dict[str, float]:
    line, mention = source
    sentence, at, words = mention.sentence, mention.at, mention.sentence.words
    is_elsewhere = bool(line.countries) and known.country not in line.countries
    is_background = mention.basis == "background"
    return {
        "kind": log_odds(mention.kinds[kind]) / 2,
        **{f"basis={basis}": chance for basis, chance in mention.bases.items()},
        "cumulative": log_odds(mention.bases["cumulative"]) / 2,
        "occurs": line.occurs,
        "log_line": math.log1p(line.number) / 2,
        "log_value": math.log1p(mention.number.value) / 4,
        "names_locality": line.names_locality,
        "national": bool(NATIONAL.intersection(words)),
        "since_long_ago": ("since", "<old>") in pairwise(words) and not line.is_worldwide,
        "is_of_the_past": "<old>" in words and ("since", "<old>") not in pairwise(words) and is_background,
        "is_an_increment": sentence.word(at + 1) in ("more", "further"),
        "is_title": sentence.start is None,
        "names_country": known.country in line.countries,
        "is_elsewhere": is_elsewhere and known.country is not None,
        "one_of_many_countries": is_elsewhere and known.country is None,
        f"worldwide={line.is_worldwide},{known.country is None}": 1,
        f"form={mention.number.form}": 1,
        f"in_line={min(sum(m.at < at and m.kind == kind for m in line.mentions), 3)}": 1,
        **present(f"{offset}={sentence.word(at + offset)}" for offset in (-2, -1, 1, 2, 3)),
        **dict.fromkeys((f"L={word}" for word in words[max(at - 7, 0) : at]), 0.6),
        **dict.fromkeys((f"R={word}" for word in words[at + 1 : at + 9]), 0.6),
        **dict.fromkeys((f"S={word}" for word in words), 0.4),
        **dict.fromkeys((f"C={word}" for word in line.cues if word in CLASSES), 0.6),
    }


def among_features(source: Stated, likely: Sequence[Stated], values: Counter[int]) -> dict[str, float]:
    """How this count stands among the document's others of its kind."""
    value = source.mention.number.value
    totals = [s for s in likely if s.mention.basis == "cumulative"]
    current = [s.mention.number.value for s in likely if s.mention.basis != "background"]
    return {
        f"larger={min(sum(other > value for other in values), 4)}": 1,
        "of_largest": min(value / max([1, *values]), 1),
        "largest_current": value == max(current, default=-1),
        "largest_total": value == max((s.mention.number.value for s in totals), default=-1),
        "largest_in_line": all(s.mention.number.value <= value for s in likely if s.line is source.line),
        "is_first": bool(likely) and source is likely[0],
        "is_last": bool(likely) and source is likely[-1],
        "first_total": bool(totals) and source is totals[0],
        "last_total": bool(totals) and source is totals[-1],
        "largest_at_home": value
        == max((s.mention.number.value for s in likely if not s.line.is_worldwide), default=-1),
        "home_total_exists": source.line.is_worldwide and any(not s.line.is_worldwide for s in totals),
        "repeats": min(values[value], 3) - 1,
        "log_others": math.log1p(len(values)) / 2,
    }


def against_cases(value: int, source: Stated, known: Known) -> dict[str, float]:
    """Deaths are usually given beside the cases that they belong to."""
    if known.cases is None or known.cases.answer is None:
        return {}
    features = {
        "exceeds_cases": float(value > known.cases.answer),
        "equals_cases": value == known.cases.answer,
    }
    if isinstance(cases := known.cases.source, Stated):
        gap = source.line.number - cases.line.number
        features[f"lines_after_cases={max(-2, min(gap, 3))}"] = 1
        if gap == 0:
            between = sum(cases.mention.at < other.at <= source.mention.at for other in cases.line.mentions)
            features[f"counts_after_cases={min(between, 3)}"] = 1
    return features


def total(parts: Sequence[Stated]) -> int:
    return sum(part.mention.number.value for part in parts)


def status(source: Stated) -> str:
    following = source.mention.sentence.words[source.mention.at + 1 : source.mention.at + 5]
    return next((word for word in following if word in STATUSES), "")


def sums_of_parts(likely: Sequence[Stated]) -> Iterator[tuple[str, Sequence[Stated]]]:
    """Yield a sentence's counts, or two of them, or two in neighbouring sentences."""
    by_line: dict[int, list[Stated]] = {}
    for source in likely:
        if source.mention.number.value and source.mention.basis != "background":
            by_line.setdefault(source.line.number, []).append(source)
    for number, parts in by_line.items():
        if len(parts) > 1:
            yield "line", parts
        if 2 < len(parts) <= MOST_PARTS:
            yield from (
                ("pair", pair) for pair in combinations(parts, 2) if status(pair[0]) != status(pair[1])
            )
        if following := by_line.get(number + 1):
            yield "lines", [parts[0], following[0]]
    if len(by_line) > 2:
        yield "all", [parts[0] for parts in by_line.values()]


def is_disjoint(parts: Sequence[Stated], values: Counter[int]) -> bool:
    """Whether these are "14 confirmed and 23 suspected cases", and the report gives no figure as large."""
    first, last = parts[0].mention, parts[-1].mention
    between = [cue(word) for word in first.sentence.words[first.at : last.at]]
    return (
        first.sentence is last.sentence
        and len({status(part) for part in parts} - {""}) == len(parts)
        and "PART" not in between
        and total(parts) > max(values)
    )


def sum_features(how: str, parts: Sequence[Stated], values: Counter[int]) -> dict[str, float]:
    first, second = parts[0].mention, parts[1].mention
    earliest = first.at + 1 if first.sentence is second.sentence else max(second.at - 6, 0)
    features = {
        how: 1.0,
        "bias": 1,
        "is_stated": total(parts) in values,
        "exceeds_all": total(parts) > max(values),
        "holds_largest": any(part.mention.number.value == max(values) for part in parts),
        "statuses_differ": len({status(part) for part in parts} - {""}) == len(parts),
        "is_disjoint": is_disjoint(parts, values),
        "same_value": first.number.value == second.number.value,
        "log_line": math.log1p(parts[0].line.number) / 2,
        "log_others": math.log1p(len(values) - len({part.mention.number.value for part in parts})),
        "occurs": min(part.line.occurs for part in parts),
        f"{how}:{first.basis}+{second.basis}": 1,
        f"{status(parts[0])}+{status(parts[1])}": 1,
        f"{how}:before={cue(second.sentence.word(second.at - 1))}": 1,
        f"{how}:after={cue(second.sentence.word(second.at + 1))}": 1,
        **dict.fromkeys(
            (f"{how}:between={cue(w)}" for w in second.sentence.words[earliest : second.at]), 0.6
        ),
    }
    return {f"sum:{name}": value for name, value in features.items()}
