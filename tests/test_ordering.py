import random
from itertools import groupby
from pathlib import Path

from veriground.datasets.cases import Question
from veriground.jobs.ordering import by_photo


def run(questions):
    """The order in which they were asked, and the phrases of the answers."""
    asked = []

    def answer(given):
        for question in given():
            asked.append(question)
            yield {"phrase": question.phrase}

    return asked, (row["phrase"] for row in by_photo(answer, lambda: questions))


def test_any_table_is_asked_once_and_answered_in_its_order():
    rng = random.Random(0)
    paths = [None, Path("a.jpg"), Path("é/\udcff.jpg"), Path("c.jpg")]
    for size in (0, 1, 7, 300):
        table = [
            Question("x", str(n), rng.choice(paths), None, rng.choice([None, (0.5, 1, 2, 3)]))
            for n in range(size)
        ]
        asked, answers = run(table)
        assert list(answers) == [each.phrase for each in table]
        assert sorted(asked, key=lambda each: int(each.phrase)) == table


def test_a_photos_scattered_questions_are_asked_together_but_not_far_ahead():
    asked, answers = run([Question("x", str(n), Path("abc"[n % 3])) for n in range(96)])
    assert (next(answers), next(answers), len(asked)) == ("0", "1", 17)
    list(answers)
    assert "".join(str(path) for path, _ in groupby(each.path for each in asked)) == "abcabc"
