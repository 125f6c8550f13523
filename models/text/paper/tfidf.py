"""TF-IDF of stemmed sentences without their stop words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

from models.errors import TocsinError
from models.text.words import words_of

# Gaussian naive Bayes needs the matrix dense, so its width has to be bounded.
MOST_TERMS = 5000
STEMMER = Stemmer.Stemmer("english")


def stems(text: str) -> list[str]:
    """All numbers are one term: that a sentence has a figure matters, but not which."""
    words = ("0" if word[:1].isdigit() else word for word in words_of(text))
    return STEMMER.stemWords([word for word in words if word.isalnum() and word not in ENGLISH_STOP_WORDS])


@dataclass(frozen=True)
class TfIdf:
    terms: np.ndarray
    idf: np.ndarray

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        try:
            fitted = TfidfVectorizer(analyzer=stems, min_df=2, max_features=MOST_TERMS).fit(texts)
        except ValueError as error:
            raise TocsinError("The labelled sentences have no words in common. Label some more.") from error
        return cls(fitted.get_feature_names_out().astype(str), fitted.idf_)

    def rows(self, texts: Sequence[str]) -> sparse.csr_matrix:
        counts = CountVectorizer(analyzer=stems, vocabulary=self.terms.tolist()).transform(texts)
        weighted = sparse.csr_matrix(counts.multiply(self.idf), dtype=np.float32)
        return normalize(weighted) if texts else weighted
