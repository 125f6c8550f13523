"""Great Expectations' Data Docs: a report on each load, and an index of the newest."""

import datetime as dt
import html
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from great_expectations.data_context import AbstractDataContext
from great_expectations.render.view import DefaultJinjaPageView

MOST_LISTED = 200
INDEX = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Data checks</title>
<body style="font-family: sans-serif; line-height: 1.6; margin: 2em">
<h1>Data checks</h1>
<p>Great Expectations' reports on the newest loads, by time in UTC. The folder validations has them all.</p>
<ul>
{items}
</ul>
"""
TEMPLATES = DefaultJinjaPageView().env


class PageView(DefaultJinjaPageView):
    """Compiling the templates takes longer than checking a file, so all reports share them."""

    def __init__(self) -> None:
        super().__init__()
        self.env = TEMPLATES


def add_report(context: AbstractDataContext, folder: Path) -> None:
    """Take a context that has checked one load. Its own index would delete the reports on all the others."""
    for temporary_site in context.get_site_names():
        context.delete_data_docs_site(temporary_site)
    backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder)}
    view = {"module_name": __name__, "class_name": PageView.__name__}
    sections = {name: {"view": view} for name in ("expectations", "validations")}
    context.add_data_docs_site(
        "tocsin", {"class_name": "SiteBuilder", "store_backend": backend, "site_section_builders": sections}
    )
    with FileLock(f"{folder}.lock"):
        context.build_data_docs(build_index=False)
        write_index(folder)


def write_index(folder: Path) -> None:
    """A report's path is validations/SUITE/TITLE/TIME/BATCH.html."""
    newest = sorted(folder.glob("validations/*/*/*/*.html"), key=lambda path: path.parent.name, reverse=True)
    items = (
        f"<li>{dt.datetime.fromisoformat(path.parent.name):%Y-%m-%d %H:%M} "
        f'<a href="{quote(path.relative_to(folder).as_posix())}">{html.escape(path.parents[1].name)}</a>'
        for path in newest[:MOST_LISTED]
    )
    (folder / "index.html").write_text(INDEX.format(items="\n".join(items)), encoding="utf-8")
