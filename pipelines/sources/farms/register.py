"""The list of farms and other facilities."""

import logging
import re

import pandas as pd

from pipelines.sources.base import RawFile
from pipelines.sources.farms.attributes import read_attributes
from pipelines.sources.farms.coordinates import read_coordinates
from pipelines.sources.farms.headers import FARMS
from pipelines.sources.farms.options import FileOptions
from pipelines.sources.farms.sheet import Sheet

log = logging.getLogger(__name__)

_FACILITY = (
    r"\b(?:(?:feed)?mill|abattoir|slaughter\w*|hatcher(?:y|ie)|market|render\w*|plant|factor(?:y|ie)|depot|"
    r"process\w*|pack\w*|grading|warehouse|lab|laborator(?:y|ie)|wash\w*|disinfection|garage|office|"
    r"(?:collection|assembly) cent(?:re|er))s?\b|"
    "사료|도축|도계|도압|부화|시장|집하|집유|분뇨|비료|공장|처리|소독"
)
_FARM = r"\b(?:farm|flock|herd)s?\b|농장|농가|사육|종계장|종오리장"
_STOCK = (
    r"\b(?:layer|laying|broiler|breed(?:er|ing)|pullet|rearing|grower|hen|chicken|duck|turkey|geese|quail|"
    r"poultry|pig|cattle|dairy|sheep|goat)s?\b|종계|산란|육계|양계|토종닭|오리|메추리|양돈|한우"
)
_BETWEEN_USES = r"[/,;&+·()]|\b(?:with|and)\b| - |및|겸"
_RESERVED = ["alias", "line", "problem", "released", "known_at", "variable", "value"]
_NO = ["false", "f", "no", "n", "0", "0.0"]


def read_farms(file: RawFile, options: FileOptions) -> pd.DataFrame:
    """Return `farm_id, alias, is_farm`, the file's coordinates and attributes, `line` and `problem`.

    `alias` is the id that the farm gets in a file with only its name and address, or empty.
    """
    sheet = Sheet(file, FARMS, options)
    own = {"farm_id": sheet.farm_ids(), "alias": sheet.derived_ids(), "is_farm": _is_farm(sheet)}
    taken = {*(column for name, column in sheet.columns.items() if name != "kind"), *_RESERVED}
    attributes = read_attributes(sheet.table, taken | (set(FARMS) - {"kind"}), sheet.columns.get("kind"))
    return _latest_of_each(file.name, sheet.rows(own | read_coordinates(sheet) | attributes))


def _is_farm(sheet: Sheet) -> pd.Series:
    is_farm = ~sheet.text("is_farm").str.lower().isin(_NO)
    for column in {sheet.columns.get("kind"), *map(sheet.table.find, FARMS["kind"])}:
        if column:
            kinds = sheet.table.names(column).str.lower().str.replace("_", " ")
            is_farm &= ~kinds.isin([kind for kind in kinds.unique() if _is_facility(kind)])
    if count := (~is_farm).sum():
        log.warning("%s: rows taken for facilities, which are not ranked: %d.", sheet.table.name, count)
    return is_farm


def _is_facility(kind: str) -> bool:
    """A site with several uses is a farm if one of them is keeping animals. A duck abattoir has one use."""
    uses = re.split(_BETWEEN_USES, kind)
    keeps_stock = any(re.search(_STOCK, use) and not re.search(_FACILITY, use) for use in uses)
    return bool(re.search(_FACILITY, kind)) and not (keeps_stock or re.search(_FARM, kind))


def _latest_of_each(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    good = rows[rows["problem"] == ""]
    versions = good.drop(columns="line").drop_duplicates()["farm_id"]
    if len(changed := versions[versions.duplicated()].unique()):
        message = "%s: farms listed twice with different details: %d. The later row counts."
        log.warning(message, name, len(changed))
    return rows.drop(good.index[good["farm_id"].duplicated(keep="last")]).reset_index(drop=True)
