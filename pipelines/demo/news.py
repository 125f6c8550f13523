"""A few weeks of simulated news, dated back from today."""

import datetime as dt
import json
import tomllib
from pathlib import Path

from pipelines.sources.base import RawFile

ARTICLES = Path(__file__).with_name("articles.toml")


def news_file(today: dt.date, table: str = "article") -> RawFile:
    articles = []
    for written in tomllib.loads(ARTICLES.read_text(encoding="utf-8"))[table]:
        text = " ".join(written["text"].split())
        articles.append((written["days_ago"], written["title"], text))
        articles += [
            (days_ago, written["title"], f"{text} Republished from the wire service.")
            for days_ago in written.get("copied_days_ago", ())
        ]
    lines = [
        {
            "id": f"simulated-{table}-{number}",
            "url": f"https://simulated.example/{table}/{number}",
            "date": str(today - dt.timedelta(days=days_ago)),
            "title": title,
            "text": text,
        }
        for number, (days_ago, title, text) in enumerate(articles, 1)
    ]
    return RawFile("simulated_news.jsonl", "".join(json.dumps(line) + "\n" for line in lines).encode())
