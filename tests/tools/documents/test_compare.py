"""Comparing two versions of a document."""


def test_a_change_has_its_page_in_both_versions(files):
    [change] = [each for each in files.compare_files("old.pdf", "new.pdf")["changes"] if each["removed"]]
    assert (change["added"][-2:], change["old"][0]["page"], change["new"][-1]["page"]) == ("90", 1, 2)
