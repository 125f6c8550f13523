import numpy as np
import pytest

from models.text.ranker import FEWEST_FOR_TREES, Option, Question, Ranker


def questions(how_many, is_best, seed):
    for points in np.random.default_rng(seed).random((how_many, 4)):
        options = [Option(at, {"x": x}) for at, x in enumerate(points)]
        yield Question(options, [at == is_best(points) for at in range(4)])


def accuracy(ranker, is_best):
    return np.mean([q.is_right[ranker.choose(q.options).answer] for q in questions(200, is_best, seed=1)])


def test_a_few_examples_teach_a_linear_rule():
    assert accuracy(Ranker.fit(list(questions(20, np.argmax, seed=0)), {}), np.argmax) == 1


def test_many_examples_teach_a_rule_that_is_not_linear_and_it_survives_saving():
    def most_central(points):
        return np.argmin(abs(points - 0.5))

    ranker = Ranker.fit(list(questions(FEWEST_FOR_TREES, most_central, seed=0)), {})
    assert accuracy(Ranker.model_validate_json(ranker.model_dump_json()), most_central) > 0.75


def test_an_answer_stated_twice_beats_a_slightly_likelier_one():
    options = [Option(9, {"x": 1.1}), Option(412, {"x": 0.9}), Option(412, {"x": 1.0}, "second")]
    assert Ranker(weights={"x": 1}).choose(options) == options[2]


@pytest.mark.parametrize("is_right", [[True, True], [False, False]])
def test_a_question_with_nothing_to_choose_teaches_nothing(is_right):
    question = Question([Option(1, {"x": 1}), Option(2, {"x": 2})], is_right)
    assert Ranker.fit([question], {"x": 3}).weights == {"x": 3}
