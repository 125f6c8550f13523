"""Which further columns of a farm list describe the farm, and not a person."""

import re
from collections.abc import Collection

import pandas as pd

from pipelines.sources.tables import Table, header_key
from pipelines.sources.tables.cells import is_missing

_PERSONAL = re.compile(
    "name|owner|farmer|keeper|grower|driver|manager|operator|holder|contact|person|proprietor|veterinarian|"
    "^vet|addr|street|postcode|postal|zip|phone|mobile|^tel|tel$|^cell|fax|mail|birth|^dob$|^age$|gender|"
    "passport|account|licen[cs]e|ssn|note|comment|remark|"
    "성명|이름|농장명|농가명|시설명|상호|농장주|농가주|축주|대표|소유|관리자|관리인|담당|운전|기사|수의사|"
    "주소|소재지|지번|도로명|우편|전화|연락|휴대|핸드폰|팩스|메일|생년|주민|비고"
)
_LABEL = re.compile(
    r"(^|[\W_])(id|no|nr|row|index|unnamed|date)([\W_]|$)|번호$|연번|순번|일자$", re.IGNORECASE
)
_DESCRIPTIVE = re.compile(
    "(farm|holding|production|facility|site|premises)?(type|kind|category)|species|breed|production|housing|"
    "county|district|region|province|state|축종|축종명|품종|품종명|사육형태|시도|시군|시군구"
)
_CONTACT_DETAIL = r"@|^\+?\(?\d(?:[-() ]*\d){8,}$"
MOST_KINDS, FEWEST_FARMS_OF_A_KIND = 30, 5
NUMERIC_SHARE = 0.8


def read_attributes(table: Table, taken: Collection[str], kind: str | None) -> dict[str, pd.Series]:
    """No list of personal headers is complete, so unfamiliar text stays only if many farms share it."""
    attributes = {}
    for column in table.columns:
        key, cells = header_key(column), table.cells[column]
        is_descriptive = column == kind or bool(_DESCRIPTIVE.fullmatch(key))
        if column in taken or column in table.unnamed or _LABEL.search(column):
            continue
        given = cells[~is_missing(cells)]
        if given.empty or (not is_descriptive and (_PERSONAL.search(key) or _has_contact_details(given))):
            continue
        numbers = table.numbers(column)
        if numbers.count() >= NUMERIC_SHARE * len(given):
            attributes[column] = numbers
        elif is_descriptive or given.nunique() <= min(MOST_KINDS, len(given) / FEWEST_FARMS_OF_A_KIND):
            attributes[column] = _usual_spellings(table.names(column)).where(~is_missing(cells))
    return attributes


def _usual_spellings(kinds: pd.Series) -> pd.Series:
    """`Duck` and `duck.` would otherwise be kinds of their own beside `duck`."""
    written = kinds.value_counts().index.to_series()
    alike = written.str.normalize("NFKC").str.casefold().str.rstrip(".")
    return kinds.map(written.groupby(alike).transform("first"))


def _has_contact_details(given: pd.Series) -> bool:
    return bool(given.str.contains(_CONTACT_DETAIL).any())
