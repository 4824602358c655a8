"""Sharing out the cores, and dynamic batching."""

import io
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image

from veriground.media.images import read_frame
from veriground.runtime import cores
from veriground.runtime.batching import DynamicBatcher


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "6400000 100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 16),
        ({"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
    ],
)
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, files, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "_CGROUP", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(16)), raising=False)
    assert cores.usable_cores() == expected


def test_workers_and_network_threads_add_up_to_the_cores(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 16)
    assert set(cores.side_by_side(lambda _: cores.network_threads(), range(9), 4)) == {13}
    assert cores.network_threads() == 16


def test_two_networks_of_one_photo_run_at_once_on_half_the_cores_each(monkeypatch):
    monkeypatch.setattr(cores, "usable_cores", lambda: 7)
    meeting, loaded = threading.Barrier(2, timeout=30), []

    def load():
        loaded.append((threading.current_thread(), cores.network_threads()))

    with cores.beside(lambda: (meeting.wait(), "done")[1], load) as other:
        meeting.wait()
        load()
    assert other.result() == "done"
    assert loaded == [(threading.current_thread(), 4)] * 2
    assert cores.network_threads() == 7


def test_with_no_core_to_spare_they_take_turns():
    with cores.one_core(), cores.beside(lambda: time.sleep(0.05), lambda: None) as other:
        assert other.done()


def test_a_worker_may_be_the_one_to_close_an_abandoned_map():
    abandoned, closed = threading.Event(), threading.Event()

    def work(number):
        if number == 2:
            abandoned.wait(30)
            results.close()
            closed.set()

    results = cores.side_by_side(work, range(20), 2)
    next(results), next(results)
    abandoned.set()
    assert closed.wait(30)


def test_work_overlaps_keeps_its_order_and_does_not_run_away():
    meeting, source = threading.Barrier(2, timeout=30), count()

    def work(number):
        if number in (1, 2):
            meeting.wait()
        return -number

    assert list(islice(cores.side_by_side(work, source, 2), 20)) == [-n for n in range(20)]
    assert next(source) <= 20 + 2 * 2


def test_calls_that_queue_up_run_as_one_batch_for_each_shape():
    shapes = []

    def double(x):
        while not shapes and sum(map(len, network._queues.values())) < 6 - len(x):
            time.sleep(0.005)
        shapes.append(x.shape)
        return {"y": x * 2}

    network = DynamicBatcher(double)
    inputs = [np.full((1, 2 + n % 2), n) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        outputs = list(pool.map(lambda x: network(x=x)["y"].tolist(), inputs))
    assert outputs == [(x * 2).tolist() for x in inputs]
    assert len(shapes) <= 3 and sum(rows for rows, _ in shapes) == 6


def test_a_failed_batch_fails_its_callers_and_no_later_one():
    network = DynamicBatcher(lambda x: {"y": x.reshape(1, 2)})
    with pytest.raises(ValueError, match="reshape"):
        network(x=np.zeros((1, 3)))
    assert network(x=np.ones((1, 2)))["y"].sum() == 2


def test_reading_on_several_threads_leaves_the_warning_filters_alone():
    file = io.BytesIO()
    Image.effect_noise((300, 300), 50).save(file, "PNG")
    read_frame(file.getvalue())
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert {frame.width for frame in pool.map(read_frame, [file.getvalue()] * 100)} == {300}
    assert warnings.filters == before


def test_blas_keeps_to_one_thread_only_until_the_last_caller_leaves():
    def threads():
        return {each["num_threads"] for each in cores._libraries().select(user_api="blas").info()}

    with cores._libraries().limit(limits=2, user_api="blas"):
        before = threads()
        with cores.single_blas_thread:
            with cores.single_blas_thread:
                pass
            assert threads() <= {1}
        assert threads() == before
