import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.text.dates import When
from models.text.documents import Document
from models.text.gazetteer import PlaceName, gazetteer
from models.text.numbers import Number
from models.text.reading import LONGEST_SENTENCE, Reader
from models.text.vocabulary import Disease, Vocabulary

FRIDAY = dt.date(2026, 1, 9)


@pytest.fixture(scope="module")
def reader():
    return Reader(Vocabulary())


def found(reader, text, kind, date=FRIDAY):
    reading = reader.read(Document(id="1", text=text, date=date))
    return [entity for sentence in reading.sentences for _, entity in sentence.find(kind)]


def countable(reader, text):
    return [number.value for number in found(reader, text, Number) if number.can_count]


@given(st.integers(0, 10**9), st.sampled_from([",", ".", " ", "\u00a0", "\u2009", "\u202f", "'", "’", ""]))
def test_a_number_is_read_with_any_separator(reader, value, separator):
    assert countable(reader, f"They saw {value:,} cases.".replace(",", separator)) == [value]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Twenty-three ill, two hundred and five tested", [23, 205]),
        ("Between two and three hundred", [2, 300]),
        ("1.2 million, 1.5 lakh and 1,23,456", [1_200_000, 150_000, 123_456]),
        ("A dozen, two dozen or half a dozen", [12, 24, 6]),
        ("No one died and none is ill", [0, 0]),
        ("The 13th case, the twenty-first death", []),
        ("At 06:00 in week 12, case no. 5 cost $40, a rise of 2.5", []),
        ("On 5 May 2014 123 cases of COVID-19 and H5N1", [123]),
        ("As of 16 September 1770 cases were seen in 2019", [1770]),
        ("A total of 2014 have fallen ill", [2014]),
    ],
)
def test_numbers_that_can_count_people(reader, text, values):
    assert countable(reader, text) == values


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("as of 28 December", "2025-12-28"),
        ("on Jan. 3", "2026-01-03"),
        ("on the 2nd of March 2019", "2019-03-02"),
        ("on March 2, 2019", "2019-03-02"),
        ("in 1-3 January", "2026-01-03"),
        ("said on Monday", "2026-01-05"),
        ("said on Friday", "2026-01-09"),
        ("said yesterday", "2026-01-08"),
        ("died three days ago", "2026-01-06"),
        ("on 2025/6/29", "2025-06-29"),
        ("on 29/06/2025", "2025-06-29"),
        ("on 03/04/2025", "None"),
        ("on 30 February 2025", "None"),
    ],
)
def test_dates_resolve_against_publication(reader, text, date):
    assert [str(when.date) for when in found(reader, text, When)] == [date]


def test_the_verb_may_is_no_month(reader):
    assert found(reader, "Up to 12 may be ill and they march on.", When) == []


def test_a_dateline_stands_in_for_the_date_but_a_date_in_the_story_does_not(reader):
    assert reader.read(Document(id="1", text="7 May 2013 - Two died.")).date == dt.date(2013, 5, 7)
    assert reader.read(Document(id="1", text="On 7 May 1918 two died.")).date is None


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Bird flu, or HPAI", ["avian influenza"] * 2),
        ("Legionnaires’ disease and whooping cough", ["legionellosis", "pertussis"]),
        (
            "Hand, foot and mouth is not foot-and-mouth",
            ["hand, foot and mouth disease", "foot-and-mouth disease"],
        ),
        ("Hearing aids do not cause AIDS", ["HIV"]),
        ("She had hepatitis a year before hepatitis A", ["hepatitis", "hepatitis A"]),
        ("Covid-19, SARS-CoV-2 and Sars", ["COVID-19", "COVID-19", "SARS"]),
        ("广东出现登革热病例", ["dengue"]),
    ],
)
def test_diseases_get_one_name(reader, text, names):
    assert [disease.name for disease in found(reader, text, Disease)] == names


def test_a_subtype_names_its_influenza(reader):
    named = found(reader, "A(H5N1), H3N2 and H1N2v", Disease)
    assert [(disease.name, disease.subtype) for disease in named] == [
        ("avian influenza", "H5N1"),
        ("influenza", "H3N2"),
        ("swine influenza", "H1N2v"),
    ]


def test_users_add_diseases_and_synonyms():
    reader = Reader(Vocabulary({"Cholera": ["kipindupindu"], "Alkhurma fever": ["AHFV"], "": []}))
    named = found(reader, "Kipindupindu, alkhurma fever and AHFV", Disease)
    assert [disease.name for disease in named] == ["cholera", "Alkhurma fever", "Alkhurma fever"]


@pytest.mark.parametrize(
    ("text", "countries"),
    [
        ("Sudan virus disease – Uganda", ["UGA"]),
        ("From Papua New Guinea to Guinea-Bissau and South Sudan", ["PNG", "GNB", "SSD"]),
        ("In Kosovo, Namibia and Côte d’Ivoire", ["XKX", "NAM", "CIV"]),
        ("In New Mexico, and in Rivers State", ["USA", "NGA"]),
        ("The Pan American Health Organization told us that turkey farms spent US$ 3", []),
        ("Dr Jane Watson said that SARI is rising", []),
    ],
)
def test_places_give_their_country(reader, text, countries):
    assert [name.places[0].country for name in found(reader, text, PlaceName)] == countries


def test_every_country_stands_at_one_of_its_towns():
    fiji = gazetteer().countries["FJI"]
    assert (fiji.precision, round(fiji.latitude), fiji.longitude > 176) == ("country", -18, True)
    assert len(gazetteer().countries) > 235


def test_wrapped_lines_are_one_sentence_and_a_heading_is_its_own(reader):
    text = (
        "Cholera update\r\nThe ministry of health said on Monday that it has now counted 412\r\nCases in all."
    )
    assert len(reader.read(Document(id="1", text=text)).sentences) == 2


PIECES = [
    "May",
    "last",
    "year",
    "3",
    "1,200",
    "ago",
    "in",
    "Chad",
    "no",
    ".",
    "\n",
    "\u0301",
    "hundred",
    "9" * 30,
]


@given(st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=6)), max_size=300), st.dates())
def test_any_text_is_read_and_its_offsets_hold(reader, pieces, date):
    text = " ".join(pieces)
    for sentence in reader.read(Document(id="1", text=text, date=date)).sentences:
        assert text[sentence.start :].startswith(sentence.text)
        assert 0 < len(sentence.tokens) <= LONGEST_SENTENCE
