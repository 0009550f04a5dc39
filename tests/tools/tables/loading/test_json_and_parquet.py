"""Loading JSON records and Parquet files."""

import json

import pytest

from glassloop.agent import Agent, ScriptedModel
from glassloop.tools import Files, Tables


def test_json_lines_and_parquet_join_and_add_up_exactly(ask, save, folder):
    import duckdb

    records = [{"id": 1, "paid": 0.1, "to": {"city": "Oslo"}}, {"id": 2, "paid": 0.2, "late": True}]
    save("a [1].jsonl", "\n".join(map(json.dumps, records)))
    duckdb.sql("SELECT * FROM (VALUES (1, 0.1::DOUBLE), (2, 0.2)) t(id, fee)").write_parquet(
        str(folder / "b")
    )
    (folder / "b").rename(folder / "b [2].parquet")
    sql = """SELECT sum(paid), sum(fee), max("to" ->> 'city'), bool_or(late)
        FROM 'a [1].jsonl' JOIN 'b [2].parquet' USING (id)"""
    assert ask(sql)[0] == [[0.3, 0.3, "Oslo", True]]


RECORDS = [{"item": "Bolt", "n": 4, "tags": [{"a": 1}]}, {"item": "Nut", "n": 7, "tags": []}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [RECORDS, {"count": 2, "results": RECORDS}, {"errors": [], "data": {"page": [1, 2], "items": RECORDS}}],
)
def test_json_records_load_wherever_their_list_is(ask, save, document, indent):
    save("t.json", json.dumps(document, indent=indent))
    assert ask("SELECT sum(n) FROM t")[0] == [[11]]


def test_indented_records_may_follow_one_another(ask, save):
    save("t.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS))
    assert ask("SELECT sum(n) FROM t")[0] == [[11]]


def test_each_list_of_records_is_a_table(ask, save):
    save("t.json", json.dumps({"sold": RECORDS, "returned": [{"item": "Nut", "n": 1}]}))
    with pytest.raises(ValueError, match=r"2 tables: 't.json#1' \(under sold.*'t.json#2' \(under returned"):
        ask("SELECT sum(n) FROM t")
    assert ask("SELECT sum(n) FROM 't.json#2'")[0] == [[1]]


def test_an_attached_parquet_file_is_described_as_a_table(folder):
    import duckdb

    duckdb.sql("SELECT 5 AS fee").write_parquet(str(folder / "fees.parquet"))
    files = Files(folder)
    with ScriptedModel("Seen.") as model:
        agent = Agent(model, [files.read_file, Tables(files).query_tables])
        note = (
            agent.ask_sync("Look.", attachments=[folder / "fees.parquet"]).log.events[0].attachments[0].note
        )
    assert "fee" in note and "cannot be read" not in note
