"""Reading saved web pages."""


def test_a_saved_web_page_keeps_its_marks_numbers_and_columns(tmp_path, lines):
    (tmp_path / "a.html").write_text(
        "<script>x = 1</script><p>$250<sup>1</sup> <s>$300</s><ol start=7><li>Pay</ol>"
        "<table><tr><td colspan=2>Total<td>565<tr><td>a<td>b<td>c</table><img alt=Chart>"
    )
    expected = ["$250¹ [struck out: $300]", "7. Pay", "Total,,565", "a,b,c", "[Picture, not read] Chart"]
    assert lines("a.html") == expected


def test_fonts_and_classes_that_word_processors_export_keep_their_meaning(tmp_path, lines):
    (tmp_path / "a.html").write_text(
        "<style>.c1{vertical-align:super}.c2{font-family:'Symbol'}</style>"
        "<p>10<span class=c1>6</span> <span class=c2>m</span>g <font face=Wingdings>&uuml;</font>"
    )
    assert lines("a.html") == ["10⁶ µg ✓"]


def test_the_cells_of_a_layout_table_do_not_run_together(tmp_path, lines):
    (tmp_path / "a.html").write_text("<table><tr><td>12<td>34<td><table><tr><td>a<td>b</table></table>")
    assert lines("a.html") == ["12", "34", "a,b"]
