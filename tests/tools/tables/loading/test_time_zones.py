"""Times that are written with an offset from UTC."""

import pytest

BY_MONTH = "SELECT month(Paid), sum(N) FROM t GROUP BY 1 ORDER BY 1"


@pytest.mark.parametrize("offset", ["-05:00", "-0500", " -05", "+13:45", "Z"])
def test_times_with_one_offset_stay_as_written(ask, save, offset):
    save("t.csv", f"Paid,N\n2027-01-31T21:30:00{offset},100\n2027-02-01T00:10:00{offset},7\nN/A,0\n")
    assert ask(BY_MONTH)[0] == [[1, 100], [2, 7], [None, 0]]
    assert ask("SELECT min(Paid) FROM t")[0] == [["2027-01-31 21:30:00"]]


def test_times_can_be_had_in_utc(ask, save):
    save("t.csv", "Paid,N\n2027-01-31T21:30:00-05:00,100\n2027-02-01T00:10:00-05:00,7\n")
    assert ask(BY_MONTH, read_as="Paid=utc")[0] == [[2, 107]]


def test_summer_and_winter_times_need_a_choice_if_it_changes_a_day(ask, save):
    save("t.csv", "Paid,N\n2027-01-31T21:30:00-05:00,100\n2027-07-01T09:00:00-04:00,7\n")
    with pytest.raises(ValueError, match="Paid has the offsets -05:00 and -04:00"):
        ask(BY_MONTH)
    assert ask(BY_MONTH, read_as="Paid=as_written")[0] == [[1, 100], [7, 7]]
    assert ask(BY_MONTH, read_as="Paid=utc")[0] == [[2, 100], [7, 7]]


def test_columns_with_different_offsets_are_not_subtracted_as_written(ask, save):
    save("t.csv", "Leaves,Lands\n2027-01-05T10:00:00Z,2027-01-05T13:00:00-05:00\n")
    assert ask("SELECT hour(Lands) FROM t")[0] == [[13]]
    with pytest.raises(ValueError, match="different offsets"):
        ask("SELECT Lands - Leaves FROM t")
    assert ask("SELECT Lands - Leaves FROM t", read_as="utc")[0] == [["08:00:00"]]
