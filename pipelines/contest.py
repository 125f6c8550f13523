"""What a product hands to the registry, and the rule that picks the winner."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel


@dataclass(frozen=True)
class Entry[Options: BaseModel]:
    """A method with the settings that it competes under."""

    name: str
    method: str
    options: Options


def named_entry[Options: BaseModel](method: str, options: Options, settings: Options) -> Entry[Options]:
    changes = [f"{name}={value}" for name, value in options if value != getattr(settings, name)]
    return Entry(" ".join([method, *changes]), method, options)


@dataclass(frozen=True)
class Candidate:
    """One method, scored on the contest's held-out rows. `save` writes its refit on the newest data."""

    name: str
    method: str
    params: Mapping[str, Any]
    metrics: Mapping[str, float] = field(default_factory=dict)
    figures: Mapping[str, Any] = field(default_factory=dict)
    save: Callable[[Path], None] | None = None
    failure: str | None = None
    tables: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    """The lowest `metric` wins. The baseline comes first among the candidates, and so wins a tie.

    A `walkover` says why the one candidate was compared with nothing. A `pinned` one wins whatever its score.
    """

    candidates: Sequence[Candidate]
    metric: str
    held_out: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    walkover: str = ""
    pinned: str | None = None

    @property
    def baseline(self) -> Candidate:
        return self.candidates[0]

    def score(self, candidate: Candidate) -> float:
        score = candidate.metrics.get(self.metric, math.nan)
        return math.inf if math.isnan(score) else score

    @property
    def winner(self) -> Candidate:
        return min(self.candidates, key=lambda each: (each.name != self.pinned, self.score(each)))

    def verdict(self, candidate: Candidate) -> str:
        winner, score = self.winner, f"{self.metric} {self.score(candidate):.4g}"
        if self.walkover:
            return self.walkover
        if candidate.failure:
            return f"Dropped: {candidate.failure}"
        if winner.name == self.pinned:
            return f"{'Pinned' if candidate is winner else 'Lost to a pinned model'}: {score}."
        if math.isinf(self.score(winner)):
            return "Nothing could be scored on so short a history, so the baseline stands."
        if candidate is not winner:
            return f"Lost: {score} against {self.score(winner):.4g} for {winner.name}."
        if candidate is self.baseline:
            return f"Won: nothing beat this baseline's {score}."
        return f"Won: {score} against {self.score(self.baseline):.4g} for the baseline, {self.baseline.name}."
