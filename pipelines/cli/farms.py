"""`tocsin trace` and `tocsin farm-risk`."""

import datetime as dt
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from models.errors import TocsinError
from pipelines.cli.homes import HomeOption
from pipelines.cli.output import write_table
from pipelines.cli.wiki import check_destinations

if TYPE_CHECKING:
    import pandas as pd

    from models.farm.country import Records
    from pipelines.sources.farms.options import FileOptions

log = logging.getLogger(__name__)

DATE = ["%Y-%m-%d"]
RISK_COLUMNS = ["as_of", "farm_id", "risk", "reason"]
FARMS_HELP = "Farms and other facilities: farm_id, with lat, lon or x, y."
MOVES_HELP = "Animal moves: source, destination, date."

Visits = Annotated[Path | None, typer.Option(help="Vehicle visits: vehicle_id, facility_id, time, purpose.")]
Timezone = Annotated[str, typer.Option(help="The farms' time zone, such as Asia/Seoul.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=THEIRS", help="Name a header that is not known. May be repeated."),
]
Out = Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")]


def trace(
    moves: Annotated[Path | None, typer.Argument(help=MOVES_HELP)] = None,
    end: Annotated[
        dt.datetime | None, typer.Option(formats=DATE, help="The last day. Default: that of the last record.")
    ] = None,
    days: Annotated[int, typer.Option(min=0, max=36_500, help="How many days before it to begin.")] = 21,
    farm: Annotated[str | None, typer.Option(metavar="ID", help="List this farm's contacts.")] = None,
    visits: Visits = None,
    farms: Annotated[Path | None, typer.Option(help=FARMS_HELP)] = None,
    timezone: Timezone = "UTC",
    columns: Columns = None,
    out: Out = None,
    home: HomeOption = None,
) -> None:
    """Count each holding's contact chains, or list one farm's forward and backward contacts.

    With --farm and no file, the records are those in the home's warehouse.
    """
    check_destinations([moves, visits, farms], [out], {})
    options = file_options(timezone, columns or [])
    if farm is not None:
        records = records_to_trace(
            {"moves": moves, "visits": visits, "farms": farms}, options, home, end, days
        )
        write_table(contacts_of(farm, records, end, days), out)
    elif moves and not (visits or farms):
        write_table(chains_in(moves, options, end, days), out)
    else:
        raise TocsinError("Name a file of moves alone for contact chains, or one farm with --farm ID.")


def farm_risk(
    farms: Annotated[Path, typer.Option(help=FARMS_HELP)],
    cases: Annotated[Path, typer.Option(help="Cases: farm_id, date_confirmed.")],
    as_of: Annotated[dt.datetime, typer.Option(formats=DATE, help="The last day whose records count.")],
    visits: Visits = None,
    moves: Annotated[Path | None, typer.Option(help=MOVES_HELP)] = None,
    stocking: Annotated[Path | None, typer.Option(help="Periods with stock: farm_id, start, end.")] = None,
    culls: Annotated[Path | None, typer.Option(help="Culls: farm_id, date.")] = None,
    weeks: Annotated[int, typer.Option(min=1, max=520, help="How many weekly dates, from --as-of on.")] = 1,
    model: Annotated[str | None, typer.Option(help="hazard (the default), prior, kernel or network.")] = None,
    disease: Annotated[str | None, typer.Option(help="Which disease, if the cases are of several.")] = None,
    timezone: Timezone = "UTC",
    columns: Columns = None,
    out: Out = None,
) -> None:
    """Rank unconfirmed farms by their chance of being confirmed in the next seven days.

    If --out ends in .geojson, the farms are written as points.
    """
    from models.farm.methods import DEFAULT, model_class
    from pipelines.sources.farms.files import read_records
    from pipelines.sources.farms.geojson import as_geojson

    paths = {
        "farms": farms,
        "cases": cases,
        "visits": visits,
        "moves": moves,
        "stocking": stocking,
        "culls": culls,
    }
    geojson = out if out and out.suffix.lower() == ".geojson" else None
    check_destinations(list(paths.values()), [None if geojson else out], {".geojson": geojson})
    model_class(method := model or DEFAULT)
    records = read_records(paths, file_options(timezone, columns or [], disease))
    if geojson and "lat" not in records.farms:
        raise TocsinError(f"GeoJSON needs lat and lon, which {farms.name} lacks. Write a .csv file.")
    risks = weekly_risks(records, method, [as_of.date() + dt.timedelta(weeks=week) for week in range(weeks)])
    if geojson:
        points = risks.merge(records.farms[["farm_id", "lat", "lon"]], how="left")
        geojson.write_text(as_geojson(points), encoding="utf-8")
    else:
        write_table(risks[RISK_COLUMNS], out)


def file_options(timezone: str, columns: list[str], disease: str | None = None) -> FileOptions:
    from pydantic import ValidationError

    from pipelines.sources.farms.options import FileOptions

    mapping = {}
    for pair in columns:
        ours, _, theirs = map(str.strip, pair.partition("="))
        if not theirs:
            raise TocsinError(f"--column takes OURS=THEIRS, such as farm_id=Holding, not '{pair}'.")
        mapping[ours] = theirs
    try:
        return FileOptions(timezone=timezone, columns=mapping, disease=disease)
    except ValidationError as error:
        raise TocsinError(f"{error.errors()[0]['ctx']['error']}.") from error


def records_to_trace(
    paths: dict[str, Path | None],
    options: FileOptions,
    home: Path | None,
    end: dt.datetime | None,
    days: int,
) -> Records:
    from pipelines.home import SETTINGS_FILE, Home, locate
    from pipelines.sources.farms.files import read_records

    if paths["moves"] or paths["visits"]:
        return read_records(paths, options)
    if paths["farms"] or not (locate(home) / SETTINGS_FILE).exists():
        raise TocsinError("Name a file of moves, or --visits, or else only a --home, to trace the farm in.")

    from pipelines.products.farms.inputs import traffic_records

    return traffic_records(Home(home), end.date() if end else None, days)


def last_day(end: dt.datetime | None, *times: pd.Series) -> dt.date:
    if end is None:
        if all(each.empty for each in times):
            raise TocsinError("There are no moves or visits to trace.")
        end = max(each.max() for each in times if len(each))
        log.info("Tracing up to %s, the day of the last record.", end.date())
    return end.date()


def chains_in(path: Path, options: FileOptions, end: dt.datetime | None, days: int) -> pd.DataFrame:
    from models.farm.chains import network_summary
    from pipelines.sources.farms.files import good_rows

    moves = good_rows("moves", path, options)
    return network_summary(moves, last_day(end, moves["date"]), days)


def contacts_of(farm: str, records: Records, end: dt.datetime | None, days: int) -> pd.DataFrame:
    from models.farm.contacts import farm_contacts
    from models.farm.country import Country

    day = last_day(end, records.moves["date"], records.visits["time"])
    contacts = farm_contacts(Country.of(records), farm, day, days)
    if contacts.empty:
        log.info("%s had no contacts in the %d days up to %s.", farm, days, day)
    # With no list of farms, nothing tells a farm from a mill.
    return contacts.drop(columns="contact_is_farm") if records.farms.empty else contacts


def weekly_risks(records: Records, method: str, dates: list[dt.date]) -> pd.DataFrame:
    """Each date's model is fitted on what was known by then."""
    import pandas as pd

    from models.farm.country import Country, day_number
    from models.farm.methods import model_class
    from models.farm.options import FarmOptions
    from models.farm.ranking import ranked_farms
    from models.farm.situation import Epidemic

    epidemic, lists = Epidemic(Country.of(records), FarmOptions()), []
    if not epidemic.country.is_farm.any():
        raise TocsinError("The list of farms holds no farm.")
    if unplaced := (epidemic.country.is_farm & ~epidemic.country.is_placed).sum():
        log.warning("Farms with no coordinates, whose risk leaves out distance: %d.", unplaced)
    for date in dates:
        day = day_number(date)
        ranked = ranked_farms(model_class(method).fit(epidemic, day), epidemic, day)
        lists.append(ranked.assign(as_of=date.isoformat()))
    return pd.concat(lists, ignore_index=True)[[*RISK_COLUMNS, "rank", "status"]]
