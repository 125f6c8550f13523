"""The extraction as a new home has it, but with the classifier that needs no encoder."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.text.documents import Count, Document, Event, Labelled
from models.text.examples import MOST_IN_EXCESS, read_examples, split_examples, without_excess
from models.text.extractor import EventModel, Extractor
from models.text.fields import labelled_disease
from models.text.occurrence import CueClassifier
from models.text.options import TextOptions
from models.text.reading import Reader
from models.text.starter import starter_documents, starter_sentences
from models.text.tagger import placed_counts
from models.text.vocabulary import Vocabulary

MONDAY = dt.date(2026, 3, 2)


def examples_of(*labelled):
    return read_examples(Reader(Vocabulary()), labelled)


@pytest.fixture(scope="module")
def starter():
    return examples_of(*starter_documents(), *starter_sentences())


@pytest.fixture(scope="module")
def extractor(starter, tmp_path_factory):
    folder, options = tmp_path_factory.mktemp("model"), TextOptions()
    EventModel.fit(starter, options).save(folder)
    CueClassifier.fit(starter, options).save(folder)
    return Extractor(CueClassifier.read(folder), EventModel.read(folder, options))


@pytest.fixture(scope="module")
def extract(extractor):
    return lambda text, title="": extractor.extract([Document(id="1", title=title, text=text, date=MONDAY)])[
        0
    ]


def test_an_update_gives_what_where_when_and_how_many(extract):
    evidence = "As of 27 February, 412 cases of cholera and nine deaths have been reported in Lilongwe."
    text = (
        f"{evidence} Malawi's health ministry reported 31 new cases. The 2022 epidemic killed 1,768 people."
    )
    found = extract(text)
    event = found.events[0]
    assert (event.disease, event.country, event.place, event.precision) == (
        "cholera",
        "MWI",
        "Lilongwe",
        "town",
    )
    assert (round(event.latitude), round(event.longitude), str(event.date)) == (-14, 34, "2026-02-27")
    assert (event.cases, event.deaths, event.hospitalised, event.new_cases) == (412, 9, None, 31)
    assert event.evidence == evidence
    assert [(text[count.start : count.end], count.basis) for count in found.counts] == [
        ("412 cases", "cumulative"),
        ("nine deaths", "cumulative"),
        ("31 new cases", "new"),
        ("1,768 people", "background"),
    ]


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("A total of 10\u2009668 cases were notified.", [("cases", 10668)]),
        ("Of the 93 cases confirmed to date, 44 have been fatal.", [("cases", 93), ("deaths", 44)]),
        (
            "Cases were reported in Kano (12), Borno (7) and Yobe (3).",
            [("cases", 12), ("cases", 7), ("cases", 3)],
        ),
        (
            "Twenty-two people were hospitalized and no deaths occurred.",
            [("hospitalised", 22), ("deaths", 0)],
        ),
        ("Of the 90 DENV-3 cases in 22 of the 27 states, 11 cases died.", [("cases", 90), ("deaths", 11)]),
        ("The 45-year-old's 30 contacts got 60 doses, and 5,000 hens were culled on 3 farms.", []),
    ],
)
def test_counts_are_of_people(extract, text, counts):
    assert [(count.kind, count.value) for count in extract(text).counts] == counts


def test_a_total_may_be_a_sum(extract):
    text = (
        "Uganda's health ministry has reported 14 confirmed cases and 23 suspected cases of Ebola this week."
    )
    assert extract(text).events[0].cases == 37


def test_one_patient_is_one_case(extract):
    text = "A 34-year-old man in Kerala tested positive for Nipah virus on Sunday, officials said."
    event = extract(text).events[0]
    assert (event.cases, event.deaths, event.country, event.precision) == (1, None, "IND", "region")


def test_the_figures_of_another_disease_are_not_the_totals(extract):
    text = (
        "Togo has notified a confirmed case of yellow fever. The yellow fever patient had no vaccination. "
        "As of 1 March, a total of 452 cases of COVID-19 and 13 deaths have been reported in Togo."
    )
    main, other = extract(text).events
    assert (main.disease, main.cases, main.deaths) == ("yellow fever", 1, None)
    assert (other.disease, other.cases, other.deaths) == ("COVID-19", 452, 13)


def test_a_national_total_is_not_pinned_to_one_place(extract):
    text = "Nigeria has reported 211 Lassa fever cases in 14 states. Ondo has been hit hardest."
    event = extract(text).events[0]
    assert (event.country, event.place, event.precision) == ("NGA", None, "country")


def test_a_neighbour_that_is_only_mentioned_has_no_event(extract):
    text = (
        "Pakistan has reported a total of 48,906 dengue cases. Khyber Pakhtunkhwa, a province on the border "
        "with Afghanistan, has reported 10,223 cases. See https://example.org/cases/73031 for more."
    )
    found = extract(text)
    assert [event.country for event in found.events] == ["PAK"]
    assert [count.value for count in found.counts] == [48906, 10223]


def test_animals_are_never_counted_as_people(extract):
    text = "H5N1 bird flu was confirmed on Friday on a farm in Saxony, where 3,000 turkeys died."
    event = extract(text).events[0]
    assert (event.disease, event.subtype, event.host, event.country) == (
        "avian influenza",
        "H5N1",
        "animals",
        "DEU",
    )
    assert (event.cases, event.deaths) == (None, None)


def test_a_second_country_is_a_second_event(extract):
    text = (
        "Zambia's health ministry has reported 920 cholera cases and 31 deaths. Zambia is closing "
        "markets in Lusaka. Zimbabwe has reported 75 cholera cases this week, its health ministry said."
    )
    events = extract(text).events
    assert [(event.country, event.cases or event.new_cases) for event in events] == [
        ("ZMB", 920),
        ("ZWE", 75),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "In 1854 cholera killed 616 people in Soho, and the epidemic changed how cities were built.",
        "Researchers found that the vaccine protected mice against Ebola, according to a new study.",
        "You can prevent malaria by sleeping under a net. Ask your doctor which tablets you should take.",
        "Election fever has gripped Lagos, where the video went viral.",
        "",
        " \n* * *\n",
    ],
)
def test_no_current_occurrence_gives_no_event(extract, text):
    found = extract(text)
    assert (found.outbreak, found.events) == (False, ())


def test_a_count_in_the_title_has_no_offsets(extract):
    found = extract("Officials in Peru confirmed the dengue outbreak on Monday.", "Dengue kills 12 in Piura")
    assert found.counts == (Count(kind="deaths", value=12, basis="cumulative"),)


def test_a_long_report_lists_every_count(extract):
    assert len(extract("Chad has reported 12 new cholera cases.\n" * 2000).counts) == 2000


WORDS = "12 0 no two first cases deaths died cholera in Chad Paris and , ( ) . confirmed suspected".split()


@given(st.lists(st.sampled_from(WORDS), max_size=60))
def test_any_jumble_gives_events_that_can_be_true(extractor, words):
    story = extractor.model.story(extractor.reader.read(Document(id="1", text=" ".join(words))))
    for event in extractor.model.events(story):
        assert event.evidence in " ".join(words)
        assert (event.country is None) == (event.latitude is None)


def test_nearly_every_count_in_the_starter_corpus_is_a_number_that_the_reader_finds(starter):
    marked = sum(len(example.labels.counts) for example in starter)
    placed = sum(len(counts) for example in starter for _, counts in placed_counts(example))
    assert placed > 0.98 * marked > 1000


def test_near_copies_stay_on_one_side_of_a_split():
    story = "officials in the northern district said on Monday that the cholera outbreak had now reached"
    copies = examples_of(*(Labelled(id=n, text=f"Health {story} {n} people.") for n in range(20)))
    assert sorted(map(len, split_examples(copies, 4))) == [0, 0, 0, 20]


def test_a_one_sided_batch_is_thinned_but_keeps_its_newest_labels():
    batch = examples_of(*(Labelled(id=n, text="Cholera.", outbreak=n > 9) for n in range(1000)))
    kept = [int(example.labels.id) for example in without_excess(batch)]
    assert len(kept) == 20 + MOST_IN_EXCESS
    assert {*range(10), *range(950, 1000)} <= set(kept)


@pytest.mark.parametrize(
    ("disease", "subtype", "name"),
    [
        ("Influenza A", "H5N1", "avian influenza"),
        ("Syndromic: neurological", "Meningitis: viral", "meningitis"),
        ("Monkeypox", None, "mpox"),
        ("Toxicity: lead poisoning", None, None),
    ],
)
def test_labels_are_put_in_the_vocabulary(disease, subtype, name):
    assert labelled_disease(Event(disease=disease, subtype=subtype), Vocabulary()) == name


@pytest.mark.parametrize(
    ("text", "totals"),
    [
        ("Mali confirmed a case of polio in a boy on Monday. Last year it had 41 cases.", (1, None)),
        ("Six more people have died of Lassa fever in Liberia, the health ministry said.", (None, None)),
        ("Ohio has confirmed 58 measles cases. Nationwide there are 914 cases and two deaths.", (58, None)),
    ],
)
def test_other_periods_and_wider_areas_are_not_the_totals(extract, text, totals):
    event = extract(text).events[0]
    assert (event.cases, event.deaths) == totals


def test_a_negative_test_is_no_outbreak(extract):
    text = "A pilot isolated in Accra with suspected Ebola has tested negative, the ministry said on Monday."
    assert not extract(text).outbreak


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("South Africa has confirmed 30 cases of measles in the Free State.", "Free State"),
        ("Sudan has confirmed 30 cases of cholera in North Darfur.", "Northern Darfur"),
        ("Nepal has confirmed 900 cases of dengue, the minister said in Kathmandu.", None),
    ],
)
def test_the_place_is_where_the_cases_are(extract, text, place):
    assert extract(text).events[0].place == place
