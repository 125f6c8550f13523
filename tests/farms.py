"""A small simulated epidemic, and the farm product's steps without Airflow."""

from functools import cache

from models.farm.simulation import World, simulate
from pipelines.ingest import ingest
from pipelines.products.farms import publishing, training
from tests.support import as_file, at, day, export

SETTINGS = "[farms]\nnetwork_epochs = 5\n"
FARMS = "farm_id,lat,lon\nA,36,127\nB,36.01,127\nC,36.2,127\nD,36.4,127\n"
CASES = "farm_id,date_suspected,date_confirmed,status\n"
VISITS = "vehicle_id,facility_id,time,purpose\n"


@cache
def world():
    return simulate(World(farms=400, vehicles=60, days=45))


def cases_known_by(cases, date):
    dates = cases.filter(like="date_")
    return cases.assign(**dates.where(dates <= date)).dropna(subset=list(dates), how="all")


def add(home, source, table, known_at=None):
    """Without the suite, which takes seconds."""
    return ingest(home, source, as_file(table), known_at and day(known_at), with_suite=False)


def run(home, as_of, with_contest=True):
    publishing.publish(home, at(as_of), training.train(home, at(as_of), with_contest), f"run {as_of}")
    return view(home, "farm_risk", as_of)


def view(home, name, as_of):
    rows = export(home, name)
    return rows[rows["as_of"] == as_of].reset_index(drop=True)
