"""Loading JSON records and Parquet files."""

import json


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
