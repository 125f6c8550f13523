"""Official running totals, against which the series from Wikipedia are scored."""

import re

import pandas as pd

from models.text.gazetteer import gazetteer
from models.text.vocabulary import Vocabulary
from models.wikipedia.labels import named_place
from models.wikipedia.subject import SEVERAL_PLACES
from pipelines.sources.base import RawFile, SeriesSource
from pipelines.sources.dated import DATES, PLACES, Dated
from pipelines.sources.tables import Table, header_key, read_table
from pipelines.sources.tables.cells import once_each

# Each list is in order of preference.
HEADERS = {
    "cases": ["total_cases", "cumulative_cases", "cases", "confirmed", "confirmed_cases"],
    "deaths": ["total_deaths", "cumulative_deaths", "deaths"],
    "hospitalised": ["hospitalised", "hospitalized"],
}
WIDE = re.compile(rf"({'|'.join(HEADERS)})[_ ]+(?!per|new|daily|\d)(.+)", re.I)
JHU_NAMES = {
    "Congo (Brazzaville)": "Republic of the Congo",
    "Congo (Kinshasa)": "Democratic Republic of the Congo",
    "Holy See": "Vatican",
    "Korea, South": "South Korea",
    "West Bank and Gaza": "Palestine",
}
OF_DISEASE = ": "
"""Joins a disease and a measure in a variable's name."""


def parse(file: RawFile) -> pd.DataFrame:
    table = read_table(file, [*DATES, *PLACES, *(name for names in HEADERS.values() for name in names)])
    dated, disease = Dated.of(table), _diseases(table)
    long = {column: disease + measure for measure, names in HEADERS.items() if (column := table.find(*names))}
    if long:
        parts = [dated.at(SEVERAL_PLACES).facts(long, days=1)]
    else:
        wide = filter(None, map(WIDE.fullmatch, table.columns))
        parts = [dated.at(_spaced(m[2])).facts({m[0]: disease + m[1].lower()}, days=1) for m in wide]
    if not parts:
        raise table.lacks("running totals, in columns such as 'cases', 'deaths' or 'Cases_Guinea'")
    facts = pd.concat(parts, ignore_index=True)
    return facts.assign(location=once_each(facts["location"], _usual_names).astype("str"))


def _usual_names(places: pd.Series) -> pd.Series:
    """A header may have lost its capitals and spaces, which the gazetteer goes by."""
    usual = {header_key(country.name): country.name for country in gazetteer().countries.values()}
    return places.replace(JHU_NAMES).map(lambda name: usual.get(header_key(name)) or named_place(name))


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)


def _diseases(table: Table) -> pd.Series:
    """Return what each row's variable starts with. A name that is not in the vocabulary stays as written."""
    vocabulary = Vocabulary()
    in_name = vocabulary.resolve(table.name.replace("_", " ").replace(".", " "))

    def prefix(written: str) -> str:
        disease = vocabulary.resolve(written) if written else in_name
        name = disease.name if disease else written
        return name and name + OF_DISEASE

    column = table.find("disease")
    names = table.names(column) if column else pd.Series("", table.cells.index)
    return once_each(names, lambda distinct: distinct.map(prefix).astype("str"))


SOURCE = SeriesSource(parse, usual_delay_days=1, is_regular=False)
