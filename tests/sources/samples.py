import datetime as dt

import pytest

from models.errors import TocsinError
from pipelines.sources.base import RawFile, Window

FIRST_RUN = Window(today=dt.date(2025, 3, 21), since=None)
LATER_RUN = Window(today=dt.date(2025, 3, 21), since=dt.date(2025, 3, 13))


def text(content, name="sample.csv"):
    return RawFile(name, content.encode())


def saved(path):
    return RawFile(path.name, path.read_bytes())


def cells(facts):
    good = facts[facts["problem"] == ""]
    return list(zip(good["location"], good["variable"], good["date"].astype(str), good["value"], strict=True))


def files_before_failure(feed, message):
    files = []
    with pytest.raises(TocsinError, match=message):
        files.extend(feed)
    return files
