import random
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

from models.text.copies import copy_groups, similarity, trigrams
from tests.news import OTHER_STORY, STORY


def test_a_copy_shares_the_number_of_its_original():
    copy = f"LILONGWE (Wire) - {STORY.upper()}"
    assert copy_groups([OTHER_STORY, STORY, "", copy, "Cholera", "Measles"]) == [0, 1, 2, 1, 4, 5]
    assert copy_groups([]) == []


def test_unspaced_scripts_are_compared_by_character():
    text = "衛生防護中心今日公布，本港新增三宗登革熱本地個案，患者均居於黃大仙區，當局已加強滅蚊工作。"
    assert copy_groups([text, f"本報訊{text}", "天文台預測明日天氣轉涼，市區最低氣溫約十五度。"]) == [0, 0, 2]


@given(st.integers(0, 1000), st.sampled_from([0.5, 0.75, 0.9]))
def test_the_groups_are_those_of_comparing_every_pair(seed, threshold):
    rng = random.Random(seed)
    texts = [[f"w{rng.randrange(10**6)}" for _ in range(60)] for _ in range(3)]
    for _ in range(12):
        words = list(rng.choice(texts))
        for _ in range(rng.randrange(5)):
            words[rng.randrange(60)] = f"w{rng.randrange(10**6)}"
        texts.append(words)
    texts = [" ".join(words) for words in texts]
    exact = DisjointSet(range(len(texts)))
    for first, second in combinations(range(len(texts)), 2):
        if similarity(trigrams(texts[first]), trigrams(texts[second])) > threshold:
            exact.merge(first, second)
    assert copy_groups(texts, threshold) == [min(exact.subset(n)) for n in range(len(texts))]
