"""Near-copies of one text, such as a wire story under several mastheads."""

import math
import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from datasketch import MinHash
from scipy.cluster.hierarchy import DisjointSet

BANDS = 32
# Each text is compared with a bounded number of others, so a corpus written to one template stays quick.
BUCKET_SIZE = 8
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Chinese put no space between words, so a character is one.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


def trigrams(text: str) -> np.ndarray:
    """Return the sorted, distinct hashes of the word trigrams. A shorter text is one trigram."""
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    runs = (" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, 1)))
    return np.unique(np.fromiter((zlib.crc32(run.encode()) for run in runs), np.uint32))


def similarity(first: np.ndarray, second: np.ndarray) -> float:
    """The Jaccard similarity of two results of `trigrams`."""
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / (len(first) + len(second) - shared)


def copy_groups(texts: Iterable[str], threshold: float = 0.75) -> list[int]:
    """Give each text the position of the first one that it is a near-copy of, directly or through others.

    MinHash proposes pairs, and misses under one in 10,000 of those at the threshold. Each is then measured.
    """
    rows = max(1, int(math.log(0.25) / math.log(min(max(threshold, 0.01), 0.95))))
    blank = MinHash(BANDS * rows, hashfunc=int)
    buckets: dict[int, list[int]] = defaultdict(list)
    groups, seen = DisjointSet(), list[np.ndarray]()
    for position, grams in enumerate(map(trigrams, texts)):
        groups.add(position)
        seen.append(grams)
        own_buckets = [buckets[key] for key in _band_keys(blank.copy(), grams)]
        for other in {other for bucket in own_buckets for other in bucket[-BUCKET_SIZE:]}:
            if not groups.connected(position, other) and similarity(grams, seen[other]) > threshold:
                groups.merge(position, other)
        for bucket in own_buckets:
            bucket.append(position)
    firsts: dict[int, int] = {}
    return [firsts.setdefault(groups[position], position) for position in range(len(seen))]


def _band_keys(signature: MinHash, grams: np.ndarray) -> list[int]:
    for start in range(0, len(grams), 10_000):
        signature.update_batch(grams[start : start + 10_000].tolist())
    return [hash((band, *row)) for band, row in enumerate(signature.hashvalues.reshape(BANDS, -1).tolist())]
