"""One code for a country, in whatever language Google Trends names it."""

from collections.abc import Iterator
from functools import cache

from babel import Locale, localedata
from babel.core import get_global

from models.known import EVERYWHERE
from pipelines.sources.tables import header_key

_WORLDWIDE = [
    *("Worldwide", "Weltweit", "Dans tous les pays", "Todo el mundo", "Todo o mundo", "Tutto il mondo"),
    *("Wereldwijd", "По всему миру", "全球", "全世界", "すべての国", "전 세계"),
]
# Google uses these short names, where babel has the formal ones.
_SHORT_NAMES = {"Hong Kong": "HK", "Macao": "MO", "Macau": "MO", "Myanmar": "MM", "Turkey": "TR", "UK": "GB"}
_CITY_TERRITORIES = {"Asia/Hong_Kong": "HK", "Asia/Macau": "MO"}


@cache
def place_code(place: str) -> str:
    """Return the ISO alpha-2 code of a country or territory, and any other place as it is written."""
    key = header_key(place)
    if key in map(header_key, _WORLDWIDE):
        return EVERYWHERE
    if len(place) <= 3 and place.isascii() and place.isupper() and place not in _SHORT_NAMES:
        codes = get_global("territory_aliases").get(place, []) if len(place) == 3 else []
        return codes[0] if len(codes) == 1 else place
    return next((code for name, code in _names() if header_key(name) == key), place)


def _names() -> Iterator[tuple[str, str]]:
    """English comes first, and usually spares the loading of the other languages."""
    yield from _SHORT_NAMES.items()
    languages = sorted(name for name in localedata.locale_identifiers() if len(name) == 2)
    for language in ["en", "zh_Hant", "zh_Hant_HK", "pt_PT", "es_419", "sr_Latn", "fil", *languages]:
        locale = Locale.parse(language)
        for zone, code in _CITY_TERRITORIES.items():
            if city := locale.time_zones.get(zone, {}).get("city"):
                yield city, code
        for code, name in locale.territories.items():
            if code.isalpha() or code == "001":
                yield name, EVERYWHERE if code == "001" else code
