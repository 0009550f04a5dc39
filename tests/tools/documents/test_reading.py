"""Reading a part of a document."""

import pytest


def test_pages_are_read_by_number_and_a_changed_file_is_read_again(files, tmp_path, make_pdf):
    assert "Notice" not in files.read_file("old.pdf", pages="2-3")["text"]
    with pytest.raises(ValueError, match="pages 1 to 3"):
        files.read_file("old.pdf", pages="9")
    (tmp_path / "old.pdf").write_bytes(make_pdf("Void."))
    assert files.read_file("old.pdf")["text"] == "[Page 1]\nVoid."
