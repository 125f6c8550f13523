"""From reports to their scores, their weights in the map, and the review queue."""

import numpy as np
import pandas as pd

from models.validation.checks import REPEAT, is_repeat, locate
from models.validation.features import is_scorable
from models.validation.queue import REJECTED, audit_sample, likely_effect, map_weights, with_audits_spread
from models.validation.reviews import review_scores
from models.validation.rule import DefaultRule
from models.validation.scorers import BASELINE, TRAINING_WINDOW
from pipelines.clock import RunTime
from pipelines.home import Home
from pipelines.products.maps.features import spots_of, with_features
from pipelines.products.maps.inputs import known_answers, known_reports

TRUSTED, REVIEWERS = "trusted", "reviewers"


def checked_reports(home: Home, time: RunTime, disease: str | None = None) -> pd.DataFrame:
    """Return the reports with their `problem`, features, `review_score` and `reviewed_at`."""
    reports, answers = known_reports(home, time), known_answers(home, time)
    if disease is not None:
        reports = reports[reports["disease"] == disease]
    reports = with_features(home, time, locate(reports.assign(spot=spots_of(reports))))
    reviews = {
        "review_score": review_scores(answers)[0].round(6),
        "reviewed_at": answers.groupby("report")["known_at"].max(),
    }
    reports = reports.join(pd.DataFrame(reviews), on="report_id")
    types = {"precision_weight": float, "review_score": float, "reviewed_at": "datetime64[us]"}
    return with_repeats_named(reports.astype(types))


def with_repeats_named(reports: pd.DataFrame) -> pd.DataFrame:
    """The one that is most believed stays, or else the oldest. A rejected report displaces no other."""
    belief = reports["review_score"].fillna(reports["trusted"].astype(float))
    rivals = reports.assign(belief=belief)[~(reports["review_score"] <= REJECTED)]
    rivals = rivals.sort_values("belief", ascending=False, kind="stable")
    is_dropped = reports.index.isin(rivals.index[is_repeat(rivals)])
    return reports.assign(problem=reports["problem"].mask(is_dropped, REPEAT))


def training_rows(reports: pd.DataFrame, time: RunTime) -> pd.DataFrame:
    is_recent = reports["reviewed_at"] > pd.Timestamp(time.as_of) - TRAINING_WINDOW
    is_usable = (reports["problem"] == "") & reports["review_score"].notna() & is_scorable(reports)
    return reports[is_recent & is_usable].sort_values("report_id", ignore_index=True)


def scored_reports(reports: pd.DataFrame, scorer: str, scores: dict[str, float]) -> pd.DataFrame:
    """`scores` holds a trained scorer's answers. The default rule takes reports that lack its features."""
    is_ruled = ~is_scorable(reports) | (scorer == BASELINE)
    machine = np.where(
        is_ruled, DefaultRule().scores(reports), reports["report_id"].map(scores).astype(float)
    )
    is_dropped = reports["problem"] != ""
    cases = [is_dropped, reports["review_score"].notna(), reports["trusted"]]
    score = pd.Series(np.select(cases, [np.nan, reports["review_score"], 1.0], machine), reports.index)
    scored_by = np.select(cases, ["", REVIEWERS, TRUSTED], np.where(is_ruled, BASELINE, scorer))
    reports = reports.assign(
        score=score,
        scored_by=pd.Series(scored_by, reports.index, "str").where(score.notna()),
        status=np.select(
            [is_dropped, score.isna(), score <= REJECTED], ["dropped", "waiting", "rejected"], "accepted"
        ),
        is_auditable=~is_dropped & ~reports["trusted"] & ~np.isnan(machine),
    )
    return reports.assign(weight=map_weights(reports))


def review_queue(reports: pd.DataFrame) -> pd.DataFrame:
    """Audits are drawn among reviewed reports too, so that answering one does not call up another."""
    runs = reports[reports["is_auditable"]].groupby(["disease", "seen_on"])["report_id"]
    audited = [report_id for _, ids in runs for report_id in audit_sample(ids)]
    is_audit = reports["report_id"].isin(audited) & reports["review_score"].isna()
    queue = reports[(reports["status"] == "waiting") | is_audit]
    queue = queue.assign(
        why=np.where(queue["score"].isna(), "unscored", "audit"), effect=likely_effect(queue)
    )
    # An audit of a report that has no features trains no scorer.
    queue = queue.assign(is_minor=(queue["why"] == "audit") & ~is_scorable(queue))
    queue = queue.sort_values(
        ["is_minor", "effect", "report_id"], ascending=[True, False, True], ignore_index=True
    )
    queue = queue.loc[with_audits_spread(queue["why"] == "audit")]
    return queue.assign(position=range(1, len(queue) + 1))
