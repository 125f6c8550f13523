"""Small constructed article histories, in each form that they come in, and a way to publish them."""

import datetime as dt
import json
from dataclasses import dataclass
from xml.sax.saxutils import escape

from models.text.reading import Reader
from models.text.vocabulary import Vocabulary
from models.wikipedia.revisions import Revision
from pipelines.ingest import ingest
from pipelines.products.wikipedia import changes, weekly
from pipelines.products.wikipedia.model import Model
from pipelines.sources.base import RawFile
from tests.support import at, export

TITLE = "2025 Malawi cholera outbreak"


def table(totals):
    """`totals` maps each date to its cases."""
    rows = "".join(f"|-\n| {date:%d %B %Y} || {cases:,}\n" for date, cases in totals.items())
    return f'An outbreak.\n\n== Timeline ==\n{{| class="wikitable"\n! Date !! Cases\n{rows}|}}\n'


def growing(count, start="2025-03-01", days=1):
    """Revision n, from 1, adds that day's total of 10n cases."""
    times = [dt.datetime.fromisoformat(start) + dt.timedelta(days=days * n, hours=12) for n in range(count)]
    totals = [(time.date(), 10 * n) for n, time in enumerate(times, 1)]
    return [Revision(n, time, table(dict(totals[:n]))) for n, time in enumerate(times, 1)]


def stamp(revision):
    return f"{revision.time:%Y-%m-%dT%H:%M:%SZ}"


def api_page(revisions, title=TITLE, page=7, version=2, slots=True, content=True):
    def listed(revision):
        name, flag = ("content", True) if version == 2 else ("*", "")
        text = {"texthidden": flag} if revision.text is None else {name: revision.text}
        if not content:
            text = {}
        return {
            "revid": revision.id,
            "timestamp": stamp(revision),
            "user": "Alice Editor",
            "comment": revision.comment,
            "tags": revision.tags,
            **({"sha1hidden": flag} if revision.text is None else {}),
            **({"slots": {"main": text}} if slots else text),
        }

    return {"pageid": page, "title": title} | (
        {"revisions": list(map(listed, revisions))} if revisions else {}
    )


def reply(*pages, version=2, **more):
    listed = list(pages) if version == 2 else {str(page["pageid"]): page for page in pages}
    return json.dumps({"query": {"pages": listed}} | more).encode()


def xml(revisions, title=TITLE, page=7, wiki="en.wikipedia.org"):
    def listed(revision):
        hidden = revision.text is None
        text = '<text deleted="deleted"/>' if hidden else f"<text>{escape(revision.text)}</text>"
        return (
            f"<revision><id>{revision.id}</id><timestamp>{stamp(revision)}</timestamp>"
            "<contributor><username>Alice Editor</username><id>99</id></contributor>"
            f"<comment>{escape(revision.comment)}</comment>{text}</revision>\n"
        )

    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
        f"<siteinfo><base>https://{wiki}/wiki/Main_Page</base></siteinfo>"
        f"<page><title>{title}</title><id>{page}</id>{''.join(map(listed, revisions))}</page></mediawiki>"
    ).encode()


def add_revisions(home, revisions, **page):
    return ingest(home, "wikipedia", RawFile("history.xml", xml(revisions, **page)))


@dataclass
class NoCounts:
    """Tables, charts and infoboxes need no trained recogniser."""

    def mentions(self, sentences):
        return [[] for _ in sentences]

    def counts(self, sentences):
        return []


def untrained(digest="untrained"):
    return Model(1, digest, Reader(Vocabulary()), NoCounts())


def read_all(home, as_of, model):
    """Return how many revisions had to be parsed."""
    keys = changes.unread_articles(home.warehouse, at(as_of), model.digest)
    return sum(changes.read_new(home.warehouse, at(as_of), model, key) for key in keys)


def publish_series(home, as_of, view="outbreak_series"):
    """Return that date's rows of the view."""
    read_all(home, as_of, untrained())
    weekly.publish(home, at(as_of), untrained(), f"run {as_of}")
    rows = export(home, view)
    return rows[rows["as_of"] == as_of].reset_index(drop=True)
