from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipelines.warehouse.pieces import add_pieces, cut, stored_texts

LINES = st.one_of(st.text(), st.sampled_from(["\n", "\r\n", "\r", "\0", "|-\n"]))
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 5000), LINES), min_size=1, max_size=8)
ARTICLE = "".join(f"Line {n} of an article, with é and 霍乱 in it.\n" for n in range(2000))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(start=st.sampled_from(["", ARTICLE]), edits=EDITS)
def test_every_text_comes_back_as_it_was_in_any_order(warehouse, start, edits):
    text, stored = start, []
    for share, length, inserted in edits:
        at, pieces = int(share * len(text)), {}
        text = text[:at] + inserted + text[at + length :]
        stored.append((cut(text, pieces), text))
        with warehouse.writing() as connection:
            add_pieces(connection, pieces)
    with warehouse.reading() as connection:
        texts = stored_texts(connection)
        assert all(texts.read(digests) == text for digests, text in [*reversed(stored), *stored])


def test_a_small_edit_adds_few_pieces():
    pieces = {}
    cut(ARTICLE, pieces)
    before = len(pieces)
    digests = cut(ARTICLE.replace("Line 700 ", "A new line.\nLine 700 "), pieces)
    assert len(pieces) - before <= 4
    assert len(digests) < 20
