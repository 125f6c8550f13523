"""The report scorers on semi-synthetic reviews of real dengue points, and on ABRAID's 52 scored reports.

Usage: python -m benchmarks.report_scoring DATA, where DATA holds geo/arbovirus, geo/worldclim and geo/abraid.
"""

import argparse
import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, Figures
from benchmarks.maps import CLIMATE, LAST_YEAR, OCCURRENCES
from benchmarks.tables import print_table
from models.geography.borders import world
from models.niche.ensemble import Ensemble
from models.niche.grid import POPULATION, Covariates
from models.niche.options import NicheOptions
from models.niche.samples import Samples
from models.validation.checks import check_locations
from models.validation.extent import extent_classes
from models.validation.features import report_features
from models.validation.options import ValidationOptions
from models.validation.reviews import review_scores
from models.validation.scorers import SCORERS, scorer_metrics
from pipelines.sources import load_source
from pipelines.sources.disk import read_file
from pipelines.sources.rasters import read_covariates

# Each feed's share of the reports, and the share of its reports that are wrong.
FEEDS = {"official": (0.2, 0.02), "curated": (0.25, 0.1), "news": (0.4, 0.25), "social": (0.15, 0.45)}
# How often each reviewer is right, when not uncertain.
REVIEWERS = (0.98, 0.96, 0.95, 0.93, 0.9, 0.9, 0.85, 0.6)
UNCERTAIN, ANSWERS_EACH = 0.1, 4
TRAINING, TEST, REPEATS = 400, 600, 10
MEAN = "training mean"
Splits = list[tuple[pd.DataFrame, pd.DataFrame]]


def dengue_reports(path: Path) -> pd.DataFrame:
    """Those that pass the checks, all taken to be valid."""
    rows = load_source("occurrences").parse(read_file(path)).query("problem == ''")
    reports = check_locations(pd.DataFrame(rows["content"].tolist(), rows.index).assign(date=rows["date"]))
    return reports.assign(score=1.0, weight=reports["precision_weight"]).query("problem == ''")


def with_errors(real: pd.DataFrame, covariates: Covariates, lots: np.random.Generator) -> pd.DataFrame:
    """A wrong report is moved to any town, to a large city, or by some hundreds of kilometres."""
    reports = real.sample(TRAINING + TEST, random_state=lots).reset_index(drop=True)
    shares, wrong = np.array(list(FEEDS.values())).T
    feeds = lots.choice(len(FEEDS), len(reports), p=shares)
    is_wrong = lots.random(len(reports)) < wrong[feeds]
    people = np.expm1(covariates.table[POPULATION].to_numpy(float))
    towns, cities = (lots.choice(len(people), len(reports), p=w / w.sum()) for w in (people > 0, people))
    moved = reports[["longitude", "latitude"]] + lots.normal(0, 4, (len(reports), 2))
    near = covariates.rows_at(moved["longitude"], moved["latitude"])
    kind = lots.integers(3, size=len(reports))
    rows = np.select([kind == 0, (kind == 1) & (near >= 0)], [cities, near], towns)
    for name, centres in zip(("longitude", "latitude"), covariates.centres, strict=True):
        reports[name] = np.where(is_wrong, centres[rows], reports[name])
    return reports.assign(feed=np.array(list(FEEDS))[feeds], is_valid=~is_wrong)


def simulated_reviews(is_valid: pd.Series, lots: np.random.Generator) -> pd.Series:
    rows = []
    for report, valid in is_valid.items():
        for reviewer in lots.choice(len(REVIEWERS), ANSWERS_EACH, replace=False):
            said = "valid" if valid == (lots.random() < REVIEWERS[reviewer]) else "invalid"
            rows.append((report, reviewer, "uncertain" if lots.random() < UNCERTAIN else said))
    return review_scores(pd.DataFrame(rows, columns=["report", "reviewer", "answer"]))[0]


def semi_synthetic(occurrences: Path, climate: Path) -> Splits:
    """The map and the extent are of the earlier years, and the reports to score of later ones."""
    reports, covariates = dengue_reports(occurrences), read_covariates(climate)
    is_earlier = reports["date"].dt.year <= LAST_YEAR
    earlier, later = reports[is_earlier], reports[~is_earlier & (reports["precision"] != "country")]
    ensemble = Ensemble.fit(Samples.of(earlier, covariates, 1), covariates, NicheOptions(members=16))
    classes, sets = extent_classes(earlier, world(), dt.date(LAST_YEAR, 12, 31)), []
    for seed in range(REPEATS):
        lots = np.random.default_rng(seed)
        new = with_errors(later, covariates, lots)
        rows = covariates.rows_at(new["longitude"], new["latitude"])
        suitability = np.where(rows >= 0, ensemble.predict_rows(covariates, rows)["suitability"], np.nan)
        features = report_features(new, suitability, classes, earlier, world())
        sets.append(features.assign(feed=new["feed"], review_score=simulated_reviews(new["is_valid"], lots)))
    return [(reviewed[:TRAINING], reviewed[TRAINING:]) for reviewed in sets]


def pooled_metrics(splits: Splits, methods: Iterable[str]) -> dict[str, dict[str, float]]:
    scores = defaultdict(list)
    for training, test in splits:
        scores[MEAN].append(np.full(len(test), training["review_score"].mean()))
        for method in methods:
            scores[method].append(SCORERS[method].fit(training, ValidationOptions()).scores(test))
    truth = np.concatenate([test["review_score"] for _, test in splits])
    return {method: scorer_metrics(np.concatenate(own), truth) for method, own in scores.items()}


def unreviewed(bench: Bench) -> Figures:
    splits = semi_synthetic(bench.file(OCCURRENCES), bench.file(CLIMATE))
    found = pooled_metrics(splits, ["challenger", "cascade"])
    ours, cascade, mean = found["challenger"], found["cascade"], found[MEAN]
    return {
        **ours,
        "cascade_coverage": cascade["coverage"],
        "cascade_rmse": cascade["rmse"],
        "mean_rmse": mean["rmse"],
        "over_cascade": ours["rmse"] / cascade["rmse"],
        "over_mean": ours["rmse"] / mean["rmse"],
    }


def print_scores(splits: Splits) -> None:
    found = pooled_metrics(splits, SCORERS)
    rows = [[method, f"{own['coverage']:.2f}", f"{own['rmse']:.3f}"] for method, own in found.items()]
    print_table(["Scorer", "Answered", "RMSE"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print_scores(semi_synthetic(data / OCCURRENCES, data / CLIMATE))

    real = pd.read_csv(data / "geo/abraid/labelled_52.csv", dtype={"feedId": str})
    real = real.set_axis(["distance_km", "suitability", "feed", "review_score"], axis=1).assign(
        nearest_km=np.nan
    )
    print("ABRAID's 52 reports, each left out in turn:\n")
    print_scores([(real.drop(index=at), real.loc[[at]]) for at in real.index])


if __name__ == "__main__":
    main()
