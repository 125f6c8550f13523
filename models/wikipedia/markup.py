"""Wikitext as a reader sees it."""

import calendar
import re

import wikitextparser as wtp

from models.text.gazetteer import gazetteer
from models.wikipedia.tangles import is_tangled

COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
# Taken out before parsing: they are most of an article's markup, and none of its figures.
NOTES = re.compile(r"<ref\b[^<>]*/>|<(ref|sup)\b[^<>]*>(?:[^<]|<(?!/?\1\b))*+</\1\s*>", re.I)
BREAK = re.compile(r"</?(?:br|hr)\b[^<>]*>", re.I)
MARKUP = re.compile(r"[{\[<&]|''")
LEFT_OVER = re.compile(r"''+|</?[a-z][^<>]*>", re.I)
MOST_NESTED = 20

SHOWS_FIRST = frozenset(
    """nowrap nobr small big center centre nts ntsc formatnum val number abbr tooltip nobold noitalic bold
    strong em sort-under vert vertical vertical-header vert-header ill font nwr round""".split()
)
SHOWS_LAST = frozenset("sort color colour lang resize align".split())
SHOWS_ALL = frozenset("plainlist plain-list ubl unbulleted-list flatlist hlist bulleted-list".split())
FLAGS = frozenset("flag flagcountry flagu flag+link flagg noflag flagdeco+link flaglist".split())
DATES = frozenset("dts date as-of asof start-date end-date format-date date-table-sorting".split())
SIGNS = {"nbsp": " ", "space": " ", "snd": " – ", "ndash": "–", "mdash": "—", "=": "=", "approx": "~"}


def plain(wikitext: str, depth: int = 0) -> str:
    """A line break in a cell or a list stays one."""
    if is_tangled(wikitext):
        return ""
    if MARKUP.search(wikitext):
        wikitext = BREAK.sub("\n", NOTES.sub("", wikitext))
    if MARKUP.search(wikitext):
        wikitext = wtp.parse(wikitext).plain_text(
            replace_templates=lambda template: shown(template, depth + 1),
            replace_parser_functions=lambda function: shown(function, depth + 1),
            replace_bolds_and_italics=False,
            replace_tags=False,
            replace_tables=False,
        )
    return LEFT_OVER.sub("", wikitext).replace("\xa0", " ").strip()


def name_of(template: wtp.Template) -> str:
    return "-".join(template.name.lower().replace("_", " ").split()).removeprefix("template:")


def shown(template: wtp.Template, depth: int) -> str:
    """Templates live on the wiki, so only the usual ones around figures, dates and places are known."""
    name = name_of(template)
    if depth > MOST_NESTED:
        return ""
    if country := gazetteer().countries.get(template.name.strip()):
        return country.name
    if not any(name in known for known in (SHOWS_FIRST, SHOWS_LAST, SHOWS_ALL, FLAGS, DATES)):
        return SIGNS.get(name, "")
    parts = [plain(argument.value, depth) for argument in template.arguments if argument.positional] or [""]
    if name in DATES:
        return ("as of " if name.startswith("as") else "") + spelt_date(parts)
    if name in FLAGS:
        given = parts[-1] if name == "flagg" else parts[0]
        return gazetteer().countries[given].name if given in gazetteer().countries else given
    return "\n".join(parts) if name in SHOWS_ALL else parts[-1] if name in SHOWS_LAST else parts[0]


def spelt_date(parts: list[str]) -> str:
    """The parts are year, month and day, or one whole date."""
    if len(parts) < 2 or not re.fullmatch(r"\d{4}", parts[0]):
        return parts[0]
    year, month, day = [*parts, ""][:3]
    return (
        f"{day} {calendar.month_name[int(month)] if month.isdecimal() and int(month) < 13 else month} {year}"
    )
