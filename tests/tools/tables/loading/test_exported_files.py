"""Files in the shapes that banks and other programs export. The cases are in exports.toml."""

import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads(Path(__file__).with_name("exports.toml").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_an_export_gives_the_right_answer_or_says_why_not(tables, save, case):
    save("t.csv", case["text"].encode(case.get("encoding", "utf-8")))
    if "refusal" in case:
        with pytest.raises(ValueError, match=case["refusal"]):
            tables.query_tables(case["sql"])
    else:
        result = tables.query_tables(case["sql"])
        assert result["rows"] == case["rows"]
        assert case.get("note", "") in " ".join(result["notes"])
