from libner.batch.pool.tagging import tag_in_order
from libner.documents import Mention
from libner.tagger.text import passage_bounds


class MarksEachPassage:
    capacity = 4

    def __init__(self):
        self.tasks, self.returned = [], 0

    def submit(self, task, model):
        self.tasks.append(task)
        assert len(self.tasks) - self.returned <= self.capacity

    def next_results(self):
        self.returned += 1
        return [[Mention(0, len(text), "X")] for text in self.tasks[self.returned - 1]]


def finished(texts, pool):
    steps = tag_in_order(enumerate(texts), lambda _: pool, lambda _: "base")
    return [done for step in steps for done in step]


def test_short_records_share_tasks():
    pool = MarksEachPassage()
    done = finished(["A short catalogue record.", ""] * 2000, pool)
    assert done == [(at, [] if at % 2 else [Mention(0, 25, "X")]) for at in range(4000)]
    assert len(pool.tasks) < 40


def test_a_long_book_is_spread_over_tasks():
    pool, book = MarksEachPassage(), "A sentence of the book.\n\n" * 8000
    finished([book[start:end] for start, end in passage_bounds(book)], pool)
    assert "".join(text for task in pool.tasks for text in task) == book
    assert len(pool.tasks) >= 20
