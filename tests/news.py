"""Small pieces of news, in each form that it comes in."""

import json

from models.text.documents import Event, Extraction
from pipelines.ingest import ingest
from pipelines.products.events import weekly
from pipelines.sources.base import RawFile
from pipelines.warehouse.documents import read_labels
from tests.support import at, day, export

STORY = (
    "The health ministry has reported 412 cases of cholera in Lilongwe since the rains began. Treatment "
    "tents have gone up at two clinics, and chlorine is being handed out from door to door. Schools in the "
    "worst-hit townships will stay shut for another week while their wells are tested."
)
OTHER_STORY = "Measles has spread among unvaccinated children in Brasov, where doctors have seen 27 cases."


def lines(*records, name="news.jsonl"):
    return RawFile(name, "".join(json.dumps(record) + "\n" for record in records).encode())


def add(home, *records, source="news", name="news.jsonl", known_at=None):
    return ingest(home, source, lines(*records, name=name), known_at and day(known_at))


def labels_in(home):
    with home.warehouse.reading() as connection:
        return read_labels(connection)


def page(text=STORY):
    return f"""<!doctype html><html><head><title>Cholera spreads</title>
    <meta property="article:published_time" content="2025-03-02T08:00:00Z"></head>
    <body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
    <article><h1>Cholera spreads</h1><p>{text}</p></article><footer>Cookies</footer></body></html>"""


def item(title, link, date="Sun, 02 Mar 2025 08:00:00 GMT", summary="In brief."):
    return (
        f"<item><title>{title}</title><link>{link}</link><pubDate>{date}</pubDate>"
        f"<description>{summary}</description></item>"
    )


def rss(*items):
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def notice(name, date, **fields):
    stated = {"UrlName": name, "PublicationDate": f"{date}T12:00:00Z", "Title": "Cholera - Malawi"}
    return stated | {"Overview": f"<p>Notice {name}.</p>"} | fields


def report(name, date, **event):
    """An article for `Given`, whose title holds the event to find in it."""
    found = {"disease": "cholera", "country": "MWI", "evidence": f"Said in {name}."} | event
    url = f"https://news.example/{name}"
    title = json.dumps(found).replace("<", r"\u003c")  # Or the importer would take it for markup.
    return {"id": name, "url": url, "date": date, "text": f"Story {name}", "title": title}


class Given:
    """An extractor that finds what `report` wrote, so that merging and publishing need no trained model."""

    method = "given"

    def __init__(self, digest="first"):
        self.digest, self.notes, self.read = digest, [], []

    def extract(self, documents):
        self.read += [document.id for document in documents]
        events = [(Event.model_validate_json(d.title),) if d.title else () for d in documents]
        return [
            Extraction(id=document.id, outbreak=bool(found), score=0.9 if found else 0.1, events=found)
            for document, found in zip(documents, events, strict=True)
        ]


def publish(home, as_of, extractor=None):
    """Return that date's rows of `events`."""
    weekly.publish(home, at(as_of), 1, extractor or Given(), f"run {as_of}")
    events = export(home, "events")
    return events[events["as_of"] == as_of].reset_index(drop=True)
