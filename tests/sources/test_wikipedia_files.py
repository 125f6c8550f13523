import bz2
import gzip
import io
import tracemalloc
from dataclasses import replace

import pytest

from models.errors import TocsinError
from pipelines.ingest import ingest
from pipelines.products.wikipedia.files import read_articles
from pipelines.sources.base import RawFile
from pipelines.sources.wikipedia.content import without_users
from pipelines.sources.wikipedia.files import revision_rows
from tests.revisions import TITLE, api_page, growing, reply, xml
from tests.support import export

FIRST, SECOND, THIRD, FOURTH = growing(4)
HISTORY = [FIRST, replace(SECOND, text=None), replace(THIRD, text=""), replace(FOURTH, comment="<é>")]
FORMS = {
    "xml": xml(HISTORY),
    "xml with a mark and a declaration": b'\xef\xbb\xbf\n<?xml version="1.0"?>\n' + xml(HISTORY),
    "gzip": gzip.compress(xml(HISTORY)),
    "bz2": bz2.compress(reply(api_page(HISTORY))),
    "newest first": reply(api_page(HISTORY[::-1])),
    "version 2 without slots": reply(api_page(HISTORY, slots=False)),
    "version 1": reply(api_page(HISTORY, version=1), version=1),
    "version 1 without slots": reply(api_page(HISTORY, version=1, slots=False), version=1),
}


@pytest.fixture
def read(tmp_path):
    def articles(*bodies, name="file"):
        paths = [tmp_path / f"{name}{n or ''}" for n in range(len(bodies))]
        for path, body in zip(paths, bodies, strict=True):
            path.write_bytes(body)
        found, texts = read_articles(paths, max_bad_share=0.2)
        return {article.name: list(article.revisions(texts)) for article in found}

    return articles


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_history_and_tells_hidden_from_blanked(read, form):
    assert read(FORMS[form]) == {TITLE: HISTORY}


def test_pages_and_files_may_come_in_any_order_and_a_moved_article_has_its_newest_title(read):
    later = reply(api_page([THIRD, FOURTH], title="Moved"), api_page([FIRST], "Other", page=8))
    assert read(later, xml([FIRST, SECOND, THIRD])) == {"Moved": growing(4), "Other": [FIRST]}


def test_a_file_without_the_text_neither_blanks_nor_hides_it(read):
    stub = xml([replace(SECOND, text="")]).replace(b"<text>", b'<text bytes="90">')
    tagged = replace(FIRST, tags=("mw-reverted",))
    found = read(xml([FIRST]), reply(api_page([tagged], content=False)), stub)
    assert found == {TITLE: [tagged, replace(SECOND, text=None)]}


@pytest.mark.parametrize("text", ["{{Infobox outbreak}}", "{| \n|}", "<!-- A note -->", "[[Cholera]]"])
def test_bare_wikitext_goes_by_its_files_name(read, text):
    ((name, (revision,)),) = read(text.encode(), name="Cholera in St. Kitts.txt").items()
    assert (name, revision.id, revision.time, revision.text) == ("Cholera in St. Kitts", None, None, text)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b" \n", "is empty"),
        (b"\xff\xfeA\x00", "UTF-8"),
        (b"<!DOCTYPE html><html>", "web page"),
        (
            b'<?xml version="1.0"?><!DOCTYPE mediawiki [<!ENTITY a "aa">]><mediawiki>&a;</mediawiki>',
            "other XML",
        ),
        (xml(HISTORY)[:-30], "not whole XML"),
        (gzip.compress(xml(HISTORY))[:-30], "damaged"),
        (b'{"error": {"code": "maxlag", "info": "Waiting for a server"}}', "Waiting for a server"),
        (b'{"query": {"pages": [7]}}', "not laid out"),
        (reply(api_page([FIRST], content=False)), "no revision's text"),
        (xml([FIRST]).replace(b"2025-03-01T", b"March"), "Its time, 'March12:00:00Z', cannot be read"),
    ],
)
def test_a_bad_file_gets_a_clear_error(read, body, cause):
    with pytest.raises(TocsinError, match=cause):
        read(body)


def test_damaged_json_is_not_taken_for_wikitext(read):
    with pytest.raises(TocsinError, match="neither an API reply"):
        read(b"// Saved today\n" + reply(api_page(HISTORY)), name="reply.json")


def test_a_bad_revision_is_quarantined_and_no_user_is_stored(home):
    link = "[[Special:Contributions/Alice Editor|Alice Editor]] ([[User talk:Alice Editor|talk]])"
    revisions = [*growing(9), replace(FIRST, id=10, comment=f"Undid revision 9 by {link}")]
    body = xml(revisions, wiki="fr.wikipedia.org").replace(b"2025-03-02T", b"1999-03-02T")
    ingest(home, "wikipedia", RawFile("history.xml", body))
    stored = export(home, "wikipedia")
    assert export(home, "quarantine")["reason"].tolist() == ["A revision's time is in 2001 or later"]
    assert (len(stored), stored["key"][0]) == (9, "fr.wikipedia.org|7|1")
    assert str(stored["known_at"][0].date()) == "2025-03-01"
    assert not any(b"Alice" in path.read_bytes() for path in home.path.glob("warehouse.db*"))


@pytest.mark.parametrize(
    ("comment", "kept"),
    [
        (
            "Reverted edits by Bob (talk) to last version by Al B",
            "Reverted edits by someone (talk) to last version by someone",
        ),
        ("Restored revision 12 by [[User:Al|Al]]: vandalism", "Restored revision 12 by someone: vandalism"),
        ("Undid revision 12 by 2001:db8::1 (talk) rvv", "Undid revision 12 by someone (talk) rvv"),
        ("Cases reported by WHO", "Cases reported by WHO"),
    ],
)
def test_a_summary_keeps_its_reason_and_loses_its_users(comment, kept):
    assert without_users(comment) == kept


def test_a_long_history_is_read_in_little_memory():
    filler = "".join(f"Paragraph {n} of an article, which is as long as many another.\n" for n in range(800))
    body = xml([replace(FIRST, id=n, text=f"{filler}Edit {n}") for n in range(1, 201)])
    packed, pieces = io.BytesIO(gzip.compress(body, 1)), {}
    tracemalloc.start()
    rows = revision_rows("history.xml.gz", packed, pieces)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(rows) == 200
    assert peak < len(body) / 5
    assert sum(map(len, pieces.values())) < len(body) / 100


def test_recorded_replies(real_data, read):
    folder = real_data / "responses/mediawiki"
    found = read(*(path.read_bytes() for path in sorted(folder.glob("*.json"))))
    assert found["Argentine National Anthem"][0].text.startswith("{{Infobox anthem")
    assert found["User:JakeZim16/Media multiplexity theory"][0].text is None
