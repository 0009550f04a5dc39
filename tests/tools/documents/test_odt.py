"""Reading OpenDocument texts."""

import io
import zipfile

import pytest

STYLES = """
<style name="Greek" family="text"><text-properties font-name="Symbol1"/></style>
<style name="Child" family="text" parent-style-name="Greek"/>
<style name="Up" family="text"><text-properties text-position="super 58%"/></style>
<style name="Hidden" family="text"><text-properties display="none"/></style>
<list-style name="L">
  <list-level-style-number level="1" num-format="1" num-suffix="." start-value="7"/>
  <list-level-style-number level="2" num-format="a" display-levels="2"/>
</list-style>
<outline-style name="Outline">
  <outline-level-style level="1" num-format="I" num-prefix="Part "/>
</outline-style>
"""
TEXTS = {
    '<p>50<s/><span style-name="Child">m</span>g, 10<span style-name="Up">6</span></p>': "50 µg, 10⁶",
    '<p>A\n  <span style-name="Hidden">B</span><tab/>C</p>': "A [hidden: B]\tC",
    '<h outline-level="1">A</h><h outline-level="1">B</h>': "Part I A\nPart II B",
    '<list style-name="L" id="x"><list-item><p>A</p><list><list-item><p>B</p><p>C</p></list-item></list>'
    '</list-item></list><list style-name="L" continue-list="x"><list-item><p>D</p></list-item></list>'
    '<list style-name="L"><list-item><p>E</p></list-item></list>': "7. A\n7.a B\nC\n8. D\n7. E",
    '<tracked-changes><changed-region id="c"><deletion><p>9</p></deletion></changed-region></tracked-changes>'
    '<p>Pay <change change-id="c"/>12</p>'
    '<p>Pay <change-start change-id="c"/>9<change-end change-id="c"/>12</p>': "Pay 12\nPay 12",
    "<p>$250<note><note-citation>1</note-citation><note-body><p>Net.</p></note-body></note></p>": (
        "$250¹\n[Footnote] ¹ Net."
    ),
    "<p>A<annotation><creator>B</creator><p>Check</p></annotation></p>": "A [Comment: Check]",
    '<table><table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"><p>0</p></table-cell>'
    "<table-cell><p>5</p></table-cell></table-row></table>": "0,0,5\n0,0,5",
    "<p><frame><object><math><mfrac><mn>1</mn><mn>2</mn></mfrac></math></object><image/></frame></p>": "1/2",
}


def odt_bytes(body, manifest="<manifest/>"):
    fonts = '<font-face-decls><font-face name="Symbol1" font-family="Symbol"/></font-face-decls>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("META-INF/manifest.xml", manifest)
        archive.writestr("styles.xml", f"<root>{fonts}<styles>{STYLES}</styles></root>")
        archive.writestr("content.xml", f"<root><body><text>{body}</text></body></root>")
    return file.getvalue()


@pytest.mark.parametrize("body", TEXTS)
def test_odt_reads_as_it_looks(read, body):
    assert read(odt_bytes(body), "a.odt")["text"] == TEXTS[body]


def test_a_password_is_named_as_the_cause(read):
    with pytest.raises(ValueError, match="has a password"):
        read(odt_bytes("", manifest="<manifest><encryption-data/></manifest>"), "a.odt")
