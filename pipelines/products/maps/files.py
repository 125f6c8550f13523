"""Getting a published map's files out of the archive."""

from models.errors import TocsinError
from models.text.vocabulary import Vocabulary
from pipelines.home import Home
from pipelines.sources.occurrences.names import disease_name
from pipelines.warehouse.exports import read_current

COLUMNS = {".tif": "geotiff", ".tiff": "geotiff", ".png": "picture"}


def current_file(home: Home, disease: str | None, suffix: str) -> bytes:
    """The disease need not be named while only one has a map."""
    if suffix not in COLUMNS:
        raise TocsinError(
            "Name the map's file with --out: NAME.tif for the GeoTIFF, NAME.png for the picture."
        )
    published = read_current(home.warehouse, "risk_map_files").set_index("disease")
    files = published[COLUMNS[suffix]].dropna()
    if disease is None and len(files) == 1:
        return home.archive.get(files.iloc[0])
    name = disease_name(disease or "", Vocabulary(home.settings.news.diseases))
    if name in files:
        return home.archive.get(files[name])
    if name in published.index:
        why = published["stale"].fillna(published["message"])[name]
        raise TocsinError(f"There is no map of {name}. {why}")
    if files.empty:
        raise TocsinError("No map is published. After a run, `tocsin export risk_map_files` says why.")
    raise TocsinError(f"Choose a --disease from: {', '.join(files.index)}.")
