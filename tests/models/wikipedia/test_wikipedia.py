"""One file, so that one test process trains the tagger."""

import datetime as dt
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import TocsinError
from models.wikipedia.comparison import daily, version_errors
from models.wikipedia.history import history
from models.wikipedia.revisions import Changes, Revision
from models.wikipedia.subject import subject_of
from pipelines.demo.wikipedia import TITLE, constructed_history, simulated_totals

TODAY = "2025-03-10"


def table(*rows, head="! Date !! Cases !! Deaths"):
    return "{| class=wikitable\n" + head + "".join(f"\n|-\n| {row}" for row in rows) + "\n|}"


def cases(*values, first=1):
    return table(
        *(f"{day} March 2025 || {value}" for day, value in enumerate(values, first)), head="!Date!!Cases"
    )


def flags(rows):
    return dict(rows.query("flag != ''")[["value", "flag"]].values)


@pytest.mark.parametrize(
    ("cell", "value", "bound"),
    [
        ("1,234", 1234, ""),
        ("{{formatnum:1234}}<ref name=a>{{cite web|title=99 || dead}}</ref>", 1234, ""),
        ("align=right|'''1 234'''{{efn|Includes 5 probable}}", 1234, ""),
        ("''1,234<sup>2</sup>", 1234, ""),
        ('style="color:red" | {{nts|1234}}†<!-- 7 -->', 1234, ""),
        ("1,234 (+56)", 1234, ""),
        ("1,234[a]<ref name=b/>", 1234, ""),
        ("≥1,234", 1234, "≥"),
        ("1,234+", 1234, "≥"),
        ("~&nbsp;1,200", 1200, "~"),
        ("100–200", None, None),
        ("12.5", None, None),
        ("{{n/a}}", None, None),
    ],
)
def test_a_cell_is_its_figure_without_the_markup(read, cell, value, bound):
    rows = read(table("1 March 2025 || 5 || 1", f"8 March 2025 || {cell} || 7", "9 March 2025 || 1,300 || 8"))
    found = rows.query("date == '2025-03-08'")[["measure", "value", "bound"]].values.tolist()
    assert found == [["cases", value, bound]] * (value is not None) + [["deaths", 7, ""]]


def test_spans_and_several_header_rows(current):
    head = """|+ Figures
! rowspan="3" | Date !! colspan="4" | {{flag|DR Congo}} !! colspan=2 | {{UGA}} !! rowspan=3 | CFR
|-
! colspan=3 | Cases !! rowspan=2 | Deaths !! rowspan=2 | Cases !! rowspan=2 | Recoveries
|-
! Confirmed !! Suspected !! Total"""
    rows = [
        "{{dts|2025|3|2}} || 5 || 4 || 9 || rowspan=2 | 2 || 1 || 0 || 20%",
        "4 Mar || 8 || 4 || 12 || 3 || 1 || 9%",
    ]
    congo = "Democratic Republic of the Congo"
    assert current("<onlyinclude>" + table(*rows, "Total || 8 || 4 || 12 || 2 || 3 || 1 ||", head=head)) == {
        (congo, "2025-03-02", "cases"): 9,
        (congo, "2025-03-04", "cases"): 12,
        (congo, "2025-03-02", "deaths"): 2,
        (congo, "2025-03-04", "deaths"): 2,
        ("Uganda", "2025-03-02", "cases"): 1,
        ("Uganda", "2025-03-04", "cases"): 3,
    }


@pytest.mark.parametrize(
    "text",
    [
        table(
            "Zomba || 30 || 2",
            "[[Xyz District|Xyz]] || 7 ||",
            head="|+ As of 5 March\n!District!!Cases!!Deaths",
        ),
        table(
            "Zomba || 30 (2) || 5 March 2025",
            "Xyz || 7 (–) || 5 March 2025",
            head="!Area!!Cases (deaths)!!As of",
        ),
        table("Cases || 30 || 7", "Deaths || 2 ||", head="|+ Updated 5 March 2025\n! !! Zomba !! [[Xyz]]"),
        table(
            "rowspan=2 | Zomba || Cases || 30",
            "Deaths || 2",
            "Xyz || Cases || 7",
            head="!District!! !!5 March",
        ),
        table("5 Mar || Zomba || 30 || 2", "5 Mar || Xyz || 7 ||", head="!Date!!District!!Cases!!Deaths"),
    ],
)
def test_places_dates_and_measures_may_run_either_way(current, text):
    found = {
        (place, measure): value
        for (place, date, measure), value in current(text).items()
        if date == "2025-03-05"
    }
    assert found == {("Zomba", "cases"): 30, ("Zomba", "deaths"): 2, ("Xyz", "cases"): 7}


@pytest.mark.parametrize(
    "text",
    [
        table("0–9 || 12 || 1", "10–19 || 30 || 2", head="!Age!!Cases!!Deaths"),
        table("Male || 12 || 1", "Female || 30 || 2", head="!Sex!!Cases!!Deaths"),
        table("1976 || Sudan || 284", "1995 || Gabon || 31", head="!Year!!Country!!Cases"),
        table("Zomba || 12", "Blantyre || 30", head="!District!!Cases per 100,000"),
        table("Zomba || 12", "Blantyre || 30", head="!District!!Health workers infected"),
        table("3/4/2024 || 12 || 1", "5/6/2024 || 30 || 2"),
        "== Previous outbreaks ==\n" + cases(5, 9),
        "<!--\n" + cases(5, 9) + "\n-->",
    ],
)
def test_other_tables_give_no_series(current, text):
    assert current(text) == {}


@pytest.mark.parametrize("order", [1, -1])
def test_dates_with_no_year_run_across_the_new_year(current, order):
    rows = ["20 Feb || 1 ||", "1 Aug || 2 ||", "30 Dec || 5 ||", "2 Jan || 6 ||", "1 Mar || 9 ||"][::order]
    dates = [date for _, date, _ in current(table(*rows))]
    assert dates == ["2024-02-20", "2024-08-01", "2024-12-30", "2025-01-02", "2025-03-01"]
    assert min(current("== 2015 ==\n" + table(*rows)))[1] == "2014-02-20"


def test_a_column_that_keeps_falling_is_of_new_cases(current):
    assert {key[2] for key in current(cases(5, 9, 3, 8, 2, 6, 1))} == {"new cases"}


def test_charts_in_each_syntax(current):
    expected = {("Malawi", "2025-03-01", "cases"): 14, ("Malawi", "2025-03-01", "deaths"): 2}
    assert current("{{Medical cases chart\n|data=\n2025-03-01;2;1;10+4;;;14\n;;;14\n}}") == expected
    assert (
        current("{{Medical cases chart\n|rows=\n{{Medical cases chart/Row|2025-03-01|2||14|||14}}\n}}")
        == expected
    )
    graph = "{{Graph:Chart|x=1 Mar|y1Title=Cases|y1=14|y2Title=Deaths|y2=2|y3Title=Recoveries|y3=1}}"
    assert current(graph) == expected


def test_an_infobox_that_is_overwritten_becomes_a_series(current):
    box = "{{Infobox outbreak\n| confirmed_cases = %s\n| suspected_cases = 90\n| deaths = %s\n}}"
    found = current(box % ("120 ({{as of|2025|3|8}})", "4"), box % ("131<br>200 (suspected)", "5–9"))
    assert found == {
        ("Malawi", "2025-03-08", "cases"): 120,
        ("Malawi", "2025-03-08", "deaths"): 4,
        ("Malawi", "2025-03-11", "cases"): 131,
    }


def test_prose_takes_its_date_from_sentence_section_and_revision(current):
    text = """A total of 950 cases have been reported.
== January 2024 ==
On 9 January, [[Malawi|the country]] reported 12 new cases, bringing the total to 81.<ref>5 died</ref> \
The death toll rose to 6.
By the end of the month the total number of cases was 140.
== Background ==
On 3 May 2002, a total of 33,000 cases had been reported."""
    assert current(text) == {
        ("Malawi", "2024-01-09", "cases"): 81,
        ("Malawi", "2024-01-09", "new cases"): 12,
        ("Malawi", "2024-01-09", "deaths"): 6,
        ("Malawi", "2024-01-31", "cases"): 140,
        ("Malawi", TODAY, "cases"): 950,
    }


def test_a_changed_number_is_news_but_no_new_training_sentence(articles, current):
    texts = [f"A total of {n} cases have been reported by the ministry. It has rained." for n in (45, 45, 56)]
    texts[1] += " Schools are shut."
    assert current(*texts) == {("Malawi", TODAY, "cases"): 45, ("Malawi", "2025-03-12", "cases"): 56}
    sentences = articles.training_sentences(Revision(None, None, text) for text in texts)
    assert sentences == ["A total of 45 cases have been reported by the ministry."]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((100, 110, 1200, 130, 140), {1200: "impossible jump"}),
        ((100, 110, 120, 1300), {1300: "impossible jump"}),
        ((100, 110, 1200, 1300, 1400), {}),
        ((100, 110, 12, 130), {12: "falling total"}),
        ((100, 150, 120, 125, 130), {120: "falling total"}),
    ],
)
def test_totals_that_do_not_fit_are_flagged(read, values, expected):
    assert flags(read(cases(*values))) == expected


def test_corrections_withdrawals_and_archiving(read):
    assert flags(read(cases(10, 20, 30), cases(10, 21))) == {20: "superseded", 30: "withdrawn"}
    assert flags(read(cases(*range(1, 9)), cases(7, 8, first=7))) == {}


def test_one_row_in_the_wrong_columns(read):
    rows = ["1 March 2025 || 100 || 60", "2 March 2025 || 64 || 108"]
    assert flags(read(table(*rows))) == {64: "swapped columns", 108: "swapped columns"}


def test_summaries_tags_and_hidden_revisions(read):
    def revision(number, text, comment="", tags=()):
        return Revision(number, dt.datetime(2025, 3, 9, number), text, comment, tags)

    rows = read(
        revision(1, cases(10)),
        revision(2, cases(10, 11)),
        revision(3, cases(10) + "\nText.", "Undid revision 2 by someone"),
        revision(4, None),
        revision(5, cases(10, 12), tags=("possible vandalism",)),
    )
    assert rows[["value", "flag", "revision"]].values.tolist() == [
        [10, "", 1],
        [11, "reverted", 2],
        [12, "vandalism", 5],
    ]


def test_the_side_that_wins_an_edit_war_is_current(current):
    assert list(current(cases(10), cases(12), cases(10), cases(12)).values()) == [12]


def rivers(real_data):
    wide = pd.read_csv(
        real_data / "text/ground_truth/ebola_country_timeseries.csv", index_col=0, parse_dates=True
    )
    places = {"Guinea": "Guinea", "Liberia": "Liberia", "Sierra Leone": "SierraLeone", "Nigeria": "Nigeria"}
    columns = {(p, m.lower()): wide[f"{m}_{name}"] for p, name in places.items() for m in ("Cases", "Deaths")}
    return pd.DataFrame(columns).sort_index().dropna(how="all")


@pytest.fixture(params=["simulated", "Rivers"])
def totals(request):
    is_real = request.param == "Rivers"
    return rivers(request.getfixturevalue("real_data")) if is_real else simulated_totals(dt.date(2025, 3, 1))


def test_on_a_constructed_history_the_series_is_exact_and_each_bad_edit_is_flagged(read, totals):
    revisions, deserved = zip(*constructed_history(totals), strict=True)
    rows = read(*revisions, title=TITLE).query("origin == 'table'")
    bad = {revision.id: flag for revision, flag in zip(revisions, deserved, strict=True) if flag}
    for revision, flag in bad.items():
        found = set(rows.loc[rows["revision"] == revision, "flag"])
        assert flag in found or revisions[revision - revisions[0].id].text == "lol"
    for (place, measure), truth in totals.items():
        truth = truth.dropna().rename(lambda date: f"{date:%Y-%m-%d}")
        own = rows[(rows["place"] == place) & (rows["measure"] == measure)]
        falls = truth[truth < truth.shift()]
        assert dict(own.query("flag == ''")[["date", "value"]].values) == truth.drop(falls.index).to_dict()
        assert set(falls.items()) <= set(
            map(tuple, own.query("flag == 'falling total'")[["date", "value"]].values)
        )


def test_each_version_has_its_error_and_days_between_are_marked(articles):
    totals = simulated_totals(dt.date(2025, 3, 1))
    revisions, deserved = zip(*constructed_history(totals), strict=True)
    edits, subject = list(articles.edits(revisions)), subject_of(TITLE, revisions[-1].text, articles.reader)
    official = {("Guinea", "cases"): totals["Guinea", "cases"].rename(pd.Timestamp.date).to_dict()}
    errors = version_errors(edits, subject, official).set_index("revision")["rmse"]
    bad = [each.id for each, flag in zip(revisions, deserved, strict=True) if flag and each.text != "lol"]
    assert errors[errors > 0].index.tolist() == bad

    days = daily(history(edits, subject)).query("place == 'Liberia' and measure == 'cases'")
    expected = totals["Liberia", "cases"].resample("D").interpolate()
    assert days["value"].tolist() == expected.tolist()
    assert days.loc[~days["interpolated"], "date"].tolist() == totals.index.tolist()


def test_reading_resumes_from_stored_changes(articles):
    revisions = [revision for revision, _ in constructed_history(simulated_totals(dt.date(2025, 3, 1)))]
    whole = [edit.changes.model_dump_json() for edit in articles.edits(revisions)]
    resumed = articles.edits(revisions[20:], after=revisions[19])
    assert [edit.changes for edit in resumed] == [Changes.model_validate_json(text) for text in whole[20:]]


def test_only_the_edited_paragraph_is_parsed(articles, monkeypatch):
    parsed = []
    monkeypatch.setattr(articles, "read", lambda block, day: parsed.append(block.text) or [])
    paragraphs = [f"Paragraph {n}." for n in range(300)]
    texts = ["\n\n".join([*paragraphs, f"Edit {n}."]) for n in range(50)]
    list(articles.edits(Revision(None, None, text) for text in texts))
    assert len(parsed) == 350


PIECES = """{| |} |- | ! !! || {{ }} [[ ]] == rowspan=3| colspan=9| Date Cases Deaths Guinea 29 Feb May 2024
    1,200 0 <ref> </ref> <!-- {{as_of| {{dts|2024|13|40}} {{Graph:Chart|x= |y1= {{Infobox_outbreak|deaths= , ;
    2024-02-30; 31/12/99 died ² ٣""".split()


@given(
    st.lists(
        st.lists(st.sampled_from([*PIECES, "\n", "\n"]), max_size=60).map(" ".join), min_size=1, max_size=3
    )
)
def test_any_wikitext_gives_at_most_one_current_figure_a_day(read, texts):
    rows = read(*(text.replace("\n ", "\n") for text in texts)).query("flag == ''")
    assert not rows.duplicated(["origin", "place", "measure", "basis", "date"]).any()


@given(
    st.lists(st.integers(1, 9_999), min_size=1, max_size=4, unique=True).map(sorted),
    st.sampled_from(["{}", "{:,}", "'''{:,}'''<ref>7</ref>", "{{{{nts|{}}}}}", "align=right | {}\xa0"]),
    st.sampled_from(["\n", "\r\n", "\r", " \n"]),
)
def test_a_table_is_read_back_however_it_was_saved(current, values, spelling, ending):
    totals = [100_000 + value for value in values]
    assert list(current(cases(*map(spelling.format, totals)).replace("\n", ending)).values()) == totals


@pytest.mark.parametrize(
    ("markup", "warning"),
    [
        ("{{Infobox outbreak|" * 101 + "}}" * 101, "nested too deeply"),
        ("[[" * 101, "nested too deeply"),
        ("<ref>" * 101, "nested too deeply"),
        ("Nine died. " * 2000, "over 20000 characters"),
        (table("1 ||" * 1001), "over 1000 cells"),
        (table(*[""] * 5000), "first 5000 rows"),
    ],
    ids=["templates", "links", "tags", "paragraph", "cells", "rows"],
)
def test_markup_over_a_limit_is_left_out_and_the_rest_is_read(current, caplog, markup, warning):
    assert list(current(f"{markup}\n== Cases ==\n{cases(5, 8)}").values()) == [5, 8]
    assert warning in caplog.text


def test_a_revision_larger_than_the_wiki_allows_is_refused(read):
    with pytest.raises(TocsinError, match="over the limit"):
        read("x" * 3_000_000)


def test_real_tables_charts_and_infoboxes_are_read_exactly(read, real_data):
    def figures(name, origin):
        text = (real_data / "text/wikitext" / name).read_text(encoding="utf-8")
        rows = read(Revision(None, None, text), title=None).query(f"origin == '{origin}'")
        assert set(rows["flag"]) == {""}
        return text, {(r.place, r.date, r.measure, r.basis): r.value for r in rows.itertuples()}

    text, found = figures("covid19_algeria_2021-04.txt", "table")
    provinces = re.findall(r"\|([^|\]]+)\]\]\n\|.*2020\n\|\D*(\d+)\W*\n\|(\d+)", text)
    assert len(provinces) == 48
    assert found == {
        (place, "2020-11-12", measure, "cumulative"): int(value)
        for place, *values in [*provinces, ("Algeria", 55108, 2111)]
        for measure, value in zip(("cases", "deaths"), values, strict=True)
    }
    _, found = figures("covid19_algeria_2021-04.txt", "infobox")
    assert [(key[1], value) for key, value in found.items()] == [("2021-04-09", 118251), ("2021-04-09", 3123)]
    _, found = figures("infobox_ebola_2026_rev1357491155.txt", "infobox")
    assert [(key[1], value) for key, value in found.items()] == [("2026-06-01", 330), ("2026-06-01", 49)]
    for syntax in "data", "row":
        text, found = figures(f"medical_cases_chart_{syntax}_syntax_excerpt.txt", "chart")
        assert found == {
            ("Total", date, measure, "cumulative"): int(value)
            for date, *values in re.findall(r"(2020-\d\d-\d\d)[;|](\d*)[;|]\d*[;|](\d+)", text)
            for measure, value in zip(("deaths", "cases"), values, strict=True)
            if value
        }


def test_the_figures_tell_a_swap_from_its_repair(read):
    rows = ["2 March 2025 || 120 || 12", "3 March 2025 || 130 || 13"]
    mended = read(
        table(*rows), table(*rows, "4 March 2025 || 14 || 140"), table(*rows, "4 March 2025 || 140 || 14")
    )
    assert set(mended.query("flag != ''")["revision"]) == {2}
    inverted = Revision(2, dt.datetime(2025, 3, 11), table(*rows, head="!Date!!Deaths!!Cases"), "fixed typo")
    assert set(read(table(*rows), inverted).query("flag != ''")["revision"]) == {2}


def test_a_partial_revert_spares_the_figures_that_it_leaves(current):
    partly = Revision(3, dt.datetime(2025, 3, 12), cases(10, 12), "Undid revision 2 partially")
    assert list(current(cases(10), cases(10, 12) + "\nAn opinion.", partly).values()) == [10, 12]


def test_a_slip_mended_after_midnight_is_withdrawn(read):
    times = [dt.datetime(2025, 3, 1), dt.datetime(2025, 3, 2, 23, 50), dt.datetime(2025, 3, 3, 0, 10)]
    boxes = [f"{{{{Infobox outbreak|confirmed_cases={n}}}}}" for n in (1400, 2100, 1500)]
    assert flags(read(*map(Revision, (1, 2, 3), times, boxes, strict=True))) == {2100: "withdrawn"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "{{Infobox outbreak|date=3 May 2020 – now|cases=1850|deaths=4 (first on 9 May 2020)}}",
            {("Malawi", TODAY, "cases"): 1850, ("Malawi", TODAY, "deaths"): 4},
        ),
        (
            "{{Medical cases chart|location=[[Zomba]]\n|data=\n2025-03-01;;;14\n}}",
            {("Zomba", "2025-03-01", "cases"): 14},
        ),
        (
            table("1 March || 2", head="|+ Daily new cases\n!Date!!Cases"),
            {("Malawi", "2025-03-01", "new cases"): 2},
        ),
        (table("Zomba || 90 || 7", head="!District!!Cases (2024)!!Cases (2025)"), {}),
        (table("4 March 2005 || 40 ||", "1 March 2025 || 30 ||"), {("Malawi", "2025-03-01", "cases"): 30}),
        (
            "On 2 March, the government reported 3,728 cases, with 198 new cases in the last 24 hours.",
            {("Malawi", "2025-03-02", "cases"): 3728, ("Malawi", "2025-03-02", "new cases"): 198},
        ),
        ("By 2 March, there had been 5,520 cases.", {("Malawi", "2025-03-02", "cases"): 5520}),
    ],
)
def test_the_context_says_what_a_figure_is(current, text, expected):
    assert current(text) == expected
