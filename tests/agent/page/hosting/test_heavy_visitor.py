"""What one visitor can make the server decode, keep on disk and go on reading."""

import io
import os
import threading

import duckdb
import httpx2
import pytest
from PIL import Image

from fakes.process import eventually
from fakes.service import call, say, together
from fakes.visitor import of_type
from glassloop.agent import Limits
from glassloop.agent.results import pictures
from glassloop.tools.tables import cache
from glassloop.tools.workers.pool import Pool, shared_pool


def picture(kind, mode, size):
    Image.new(mode, size).save(data := io.BytesIO(), kind)
    return data.getvalue()


def packed_table(folder, rows, seed=0):
    """A Parquet file of a few kilobytes, which takes about 30 kB a row once it is unpacked."""
    text = f"(SELECT string_agg(md5((n + {seed})::VARCHAR), '') FROM range(1000) numbers(n))"
    query = f"SELECT i, {text} || i AS text FROM range({rows}) rows(i)"
    duckdb.sql(f"COPY ({query}) TO '{folder}/packed' (FORMAT parquet, COMPRESSION zstd)")
    return (folder / "packed").read_bytes()


def about(visitor, name, data):
    return visitor.get("files/about", params={"id": visitor.upload(name, data)}).json()


def bytes_kept(home):
    return sum(path.stat().st_size for path in (home / "visitors").rglob("*") if path.is_file())


@pytest.fixture
def endless_jobs(monkeypatch):
    """Every job of a worker goes on until it is stopped. This lists the workers."""
    workers = []
    wait_for_reply = Pool.wait_for_reply

    def ignore_replies(pool, worker, task, seconds):
        workers.append(worker)
        worker.receive = lambda seconds: threading.Event().wait(seconds) or None
        return wait_for_reply(pool, worker, task, seconds)

    monkeypatch.setattr(Pool, "wait_for_reply", ignore_replies)
    return workers


def test_a_picture_is_never_decoded_by_the_server_and_too_many_pixels_are_refused(serve, monkeypatch):
    huge, photo = picture("PNG", "1", (8001, 8000)), picture("JPEG", "L", (12000, 9000))
    monkeypatch.delattr(Image, "open")
    visitor = serve(public=True)
    assert "8,001 × 8,000 pixels, and the limit is 64 million" in about(visitor, "a.png", huge)["error"]
    assert "limit is 64 million" in about(visitor, "a png.jpg", huge)["error"]
    assert about(visitor, "b.jpg", photo)["kind"] == "picture"


def test_stopping_kills_the_process_that_decodes_a_picture(tmp_path, monkeypatch):
    (tmp_path / "endless.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(pictures.picture_worker, "__file__", str(tmp_path / "endless.py"))
    stop = threading.Event()
    threading.Timer(0.2, stop.set).start()
    with pytest.raises(ValueError, match="stopped"):  # which it raises only once the process has ended
        pictures.prepare_picture_file(tmp_path / "endless.py", stop)


@pytest.mark.parametrize("route", ["files/about", "ask"])
def test_giving_up_a_request_ends_the_reading_of_its_file(serve, endless_jobs, route):
    visitor = serve(public=True)
    file = visitor.upload("a.csv", b"A\n1\n")
    method = "POST" if route == "ask" else "GET"
    body = {"question": "Hi", "attachments": [file]}
    while not endless_jobs:  # the first worker may take seconds to start
        with pytest.raises(httpx2.ReadTimeout):
            visitor.request(method, route, params={"id": file}, json=body, timeout=1)
    assert eventually(lambda: not any(worker.alive for worker in endless_jobs))
    assert visitor.listed() == []


def test_each_visitors_jobs_count_as_their_own(serve, gemini, endless_jobs):
    visitor = serve(public=True)
    sums = [call("math_solver", operation="evaluate", expression=f"{number} + 1") for number in range(8)]
    gemini.always = together(*sums)
    running = [(each, each.start()) for each in (visitor, visitor.other())]
    share = shared_pool().visitor_slots._size
    assert eventually(lambda: len(endless_jobs) == 2 * share)
    names = [task.requester.name for task in shared_pool().stock.busy.values()]
    assert [names.count(name) for name in set(names)] == [share, share]
    for each, conversation in running:
        each.post(f"conversations/{conversation}/stop")
    assert eventually(lambda: not shared_pool().stock.busy)


@pytest.mark.parametrize(("scratch_bytes", "cause"), [(10**9, "you have room for 1.9 MB"), (0, "over 2 MB")])
def test_a_table_that_unpacks_past_the_quota_is_refused(
    serve, home, tmp_path, monkeypatch, scratch_bytes, cause
):
    monkeypatch.setenv("GLASSLOOP_VISITOR_MEGABYTES", "2")
    monkeypatch.setattr(cache, "MAX_SCRATCH_BYTES", scratch_bytes)
    assert cause in about(serve(public=True), "a.parquet", packed_table(tmp_path, 4000))["note"]
    assert bytes_kept(home) < 2 * 10**6


def test_the_cache_gives_way_to_other_tables_and_to_uploads(serve, home, tmp_path, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_MEGABYTES", "2")
    monkeypatch.setattr(cache, "IN_USE_SECONDS", 0)
    visitor = serve(public=True)
    for seed in range(2):
        assert "50 rows" in about(visitor, f"{seed}.parquet", packed_table(tmp_path, 50, seed))["note"]
        assert 10**6 < bytes_kept(home) < 2 * 10**6
    visitor.upload("large.bin", os.urandom(1_500_000))
    assert bytes_kept(home) < 2 * 10**6
    assert len(visitor.get("files-and-facts").json()["files"]) == 3


def test_tables_and_maths_are_not_held_to_the_time_limit_of_other_tools(serve, gemini):
    visitor = serve(limits=Limits(tool_seconds=0.001))
    file = visitor.upload("a.csv", b"A\n1\n2\n")
    query = call("query_tables", sql="SELECT sum(A) FROM a")
    gemini.script(query, call("math_solver", operation="evaluate", expression="6*7"), say("Done."))
    table, maths = of_type(visitor.follow(visitor.ask(attachments=[file])), "tool_result")
    assert table["output"]["rows"] == [[3]] and maths["output"]["result"] == "42"
