"""Text cut into sentences and words, and phrases found among the words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import sentencex

UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# A hyphen inside a word is passed over, so that "laboratory-confirmed" and "COVID 19" need no variants.
WORD = re.compile(
    rf"""
    https?://\S+
    | \d{{4}}[-/]\d\d?[-/]\d\d?(?!\d) | \d\d?[-/.]\d\d?[-/.]\d{{4}}(?!\d)
    | \d\d?:\d\d(?!\d)
    | (?<![\d.,])\d\d?(?:,\d\d)+,\d{{3}}(?!\d)
    | (?<![\d.,])[1-9]\d{{0,2}}([,.'’\ \u00a0\u2009\u202f])\d{{3}}(?:\1\d{{3}})*(?!\d|[-.,]\d|th\b)
    | \d+(?:[.,]\d\d?(?!\d))?(?:(?:st|nd|rd|th)\b)?
    | [{UNSPACED}]
    | [^\W\d_{UNSPACED}][^\W_{UNSPACED}]*
    | (?<=\d)-(?=\d) | (?<=\s)-(?=\s)
    | [^\w\s\-\u2010\u2011\u00ad\u200b]
    """,
    re.VERBOSE,
)
# A line goes on where it was wrapped: after a long line that ends in mid-sentence, or before lower case.
LINE = re.compile(r"\S(?:[^\n]+|(?<=[^\n]{60}[\w,])\n(?= ?\S)|\n(?= ?[a-z]))*")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    for line in LINE.finditer(text.replace("\r\n", "\n ")):  # The same length keeps the offsets.
        for sentence in sentencex.get_sentence_boundaries("en", line[0].replace("\n", " ")):
            yield line.start() + sentence["start_index"], line.start() + sentence["end_index"]


@lru_cache(maxsize=2**17)
def fold(word: str) -> str:
    """Lower case without accents, in which names are compared."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold().replace("’", "'").replace("đ", "d"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(phrase: str) -> tuple[str, ...]:
    if phrase.isascii() and phrase.isalpha():
        return (phrase.lower(),)
    return tuple(fold(match[0]) for match in WORD.finditer(phrase))


class Phrases[Meaning]:
    def __init__(self, meanings: dict[tuple[str, ...], Meaning]) -> None:
        self.meanings = meanings
        self.longest: dict[str, int] = {}
        for phrase in meanings:
            self.longest[phrase[0]] = max(len(phrase), self.longest.get(phrase[0], 0))

    def match(self, words: Sequence[str], start: int) -> tuple[int, Meaning] | None:
        """Return the end and the meaning of the longest phrase that begins at `start`."""
        for end in range(min(start + self.longest.get(words[start], 0), len(words)), start, -1):
            if (meaning := self.meanings.get(tuple(words[start:end]))) is not None:
                return end, meaning
        return None
