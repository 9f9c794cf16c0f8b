import threading
import weakref

import numpy as np
import pytest

from mogstudio.methods import threads


@pytest.fixture(autouse=True)
def two_threads():
    before = threads.thread_count()
    threads.set_thread_count(2)
    yield
    threads.set_thread_count(before)


def test_nested_calls_do_each_item_once():
    done = []
    threads.for_each(lambda tens: threads.for_each(done.append, range(tens, tens + 10)), range(0, 500, 10))
    assert sorted(done) == list(range(500))


def test_an_error_on_another_thread_reaches_the_caller():
    both, caller = threading.Barrier(2, timeout=10), threading.current_thread()

    def work(item):
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError(item)

    for _ in range(2):
        with pytest.raises(KeyError):
            threads.for_each(work, [1, 2])


def test_finished_work_is_let_go_while_the_helper_is_busy():
    both, caller = threading.Barrier(2, timeout=10), threading.current_thread()
    left = []

    def work(item):
        both.wait()
        if threading.current_thread() is caller:
            frames = np.zeros(3)
            alive = weakref.ref(frames)
            threads.for_each(frames.fill, [1, 2])
            del frames
            left.append(alive() is not None)
        both.wait()

    threads.for_each(work, [1, 2])
    assert left == [False]
