"""Reading saved web pages."""


def test_a_saved_web_page_keeps_its_marks_numbers_and_columns(tmp_path, lines):
    (tmp_path / "a.html").write_text(
        "<script>x = 1</script><p>$250<sup>1</sup> <s>$300</s><ol start=7><li>Pay</ol>"
        "<table><tr><td colspan=2>Total<td>565<tr><td>a<td>b<td>c</table><img alt=Chart>"
    )
    expected = ["$250¹ [struck out: $300]", "7. Pay", "Total,,565", "a,b,c", "[Picture, not read] Chart"]
    assert lines("a.html") == expected
