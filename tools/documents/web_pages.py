"""A web page as text: all of a saved one, or the main part of one that was fetched."""

import email
import email.policy
import re
import warnings
from typing import Any

from lxml import html

from .document import Document, Heading, Paragraph, Section, split_at_headings
from .list_numbers import format_list_number
from .marks import PICTURE_MARK, TextStyle, mark_style
from .plain import Text, decode, is_charset
from .table import format_csv_row, merged_cell_text

STYLES: dict[str, TextStyle] = {"sup": "raised", "sub": "lowered"}
STYLES |= dict.fromkeys(["s", "del", "strike"], "struck out")
CSS: dict[str, TextStyle] = {"line-through": "struck out", "align:super": "raised", "align:sub": "lowered"}
MATHS = {"mfrac": "({})/({})", "msup": "{}^({})", "msub": "{}_({})", "mroot": "({})^(1/{})"}
MATHS |= {"msubsup": "{}_({})^({})", "munderover": "{}_({})^({})", "munder": "{}_({})"}
BLOCKS = (
    "address article aside blockquote br caption dd details div dl dt figcaption footer form header hr li"
)
BLOCKS += " main nav ol p pre section summary table tr ul h1 h2 h3 h4 h5 h6"
HEADING = "\x1f"  # whitespace to `split`, and never in a page


def charset_of(label: str | None) -> str | None:
    """As in a browser, these two labels mean Windows-1252, and an unknown one means nothing."""
    if label and label.lower() in ("iso-8859-1", "us-ascii"):
        return "cp1252"
    return label if label and is_charset(label) else None


def source(data: bytes, charset: str | None) -> Text:
    if re.match(rb"(?i)(from|mime-version):", data):  # saved as a single file
        body: Any = email.message_from_bytes(data, policy=email.policy.default).get_body(("html",))
        data, charset = body.get_payload(decode=True), body.get_content_charset()
    meta = re.search(rb"""<meta[^>]*charset=["']?([\w-]+)""", data[:4096], re.IGNORECASE)
    marked = data.startswith(b"\xef\xbb\xbf")
    return decode(data, None if marked else charset_of(charset or (meta[1].decode() if meta else None)))


def parse(text: str) -> Any:
    """A tree in which all that formatting means is spelled out, since only its text will be kept."""
    text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    tree = html.document_fromstring(text.encode() if text.strip() else b"<p>", parser)
    for element in tree.xpath("//script | //style | //template | //annotation | //input[@type='hidden']"):
        element.drop_tree()
    for element in reversed(list(tree.iterfind("body//*"))):  # the innermost first
        css = element.get("style", "").replace(" ", "")
        style = STYLES.get(element.tag) or next((CSS[each] for each in CSS if each in css), "")
        if (text_now := mark_style(element.text_content(), style) if style else spelled(element)) is not None:
            element.clear(keep_tail=True)
            element.tag, element.text = (
                element.tag if element.tag in (*BLOCKS.split(), "td") else "span",
                text_now,
            )
    for items in tree.iter("ol"):
        number = whole(items.get("start"), 1) - 1
        for item in items.findall("li"):
            number = whole(item.get("value"), number + 1)
            item.text = f"{format_list_number(number, items.get('type', '1'))}. {item.text or ''}"
    for table in tree.iter("table"):
        fill_merged(table)
    return tree


def spelled(element: Any) -> str | None:
    match element.tag:
        case "input" if element.get("type") in ("checkbox", "radio"):
            return "☐ " if element.get("checked") is None else "☒ "
        case "input" if element.get("type") != "password":
            return f" {element.get('value', '')} "
        case "select":
            return " " + ", ".join(
                element.xpath(".//option[@selected]/text()") or element.xpath("option[1]/text()")
            )
        case "msqrt":
            return f"√({element.text_content()})"
        case tag if tag in MATHS and len(element) == MATHS[tag].count("{}"):
            return MATHS[tag].format(*(each.text_content().strip() for each in element))
    return None


def whole(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"[0-9]{1,6}", text) else default


def fill_merged(table: Any) -> None:
    """Give every row a cell for each column, so that a figure stays under its heading."""
    owed: dict[tuple[int, int], str] = {}
    for down, row in enumerate(table.xpath("tr | */tr")):
        own, cells = row.xpath("td | th"), list[Any]()
        while own or (down, len(cells)) in owed:
            if (down, len(cells)) in owed:
                cells.append(row.makeelement("td"))
                cells[-1].text = owed[down, len(cells) - 1]
                continue
            cell = own.pop(0)
            tall, wide = (min(whole(cell.attrib.pop(span, None), 1), 200) for span in ("rowspan", "colspan"))
            owed |= {(down + y, len(cells) + x): "" for y in range(tall) for x in range(wide)}
            owed |= {(down + y, len(cells)): merged_cell_text(cell.text_content()) for y in range(1, tall)}
            cells.append(cell)
        row[:] = cells


def saved(data: bytes) -> Document:
    text = source(data, None)
    tree, blocks = parse(text.text), BLOCKS.split()

    def written(element: Any, as_typed: bool = False) -> str:
        as_typed |= element.tag == "pre"
        if element.tag == "tr" and element.find(".//table") is None:
            return f"{format_csv_row([' '.join(written(c).split()) for c in element])}\n"
        pieces = [element.text or "", *(each for child in element for each in (child, child.tail or ""))]
        inside = "".join(
            (each if as_typed else re.sub(r"\s+", " ", each))
            if isinstance(each, str)
            else written(each, as_typed)
            for each in pieces
        )
        if element.get("hidden") is not None or "display:none" in element.get("style", "").replace(" ", ""):
            inside = mark_style(inside, "hidden")
        if element.tag in ("img", "svg", "canvas") and element.get("alt") != "":
            return f" {PICTURE_MARK} {element.get('alt', '')} "
        if element.tag == "li":
            inside = re.sub(r"^(\w+\.)\s+", r"\1 ", inside)
        lead = HEADING * bool(re.fullmatch(r"h\d", element.tag))
        return f"\n{lead}{inside}\n" if element.tag in (*blocks, "title") else inside

    lines = [(line.strip(), line.startswith(HEADING)) for line in written(tree).split("\n") if line.strip()]
    note = f'This is the page\'s text. For its HTML, give encoding "{text.guess or "utf-8"}".'
    return Document(
        "web page",
        split_at_headings(Heading(text, 1) if is_heading else Paragraph(text) for text, is_heading in lines),
        note=note,
    )


def fetched(data: bytes, charset: str | None) -> tuple[str, Document]:
    """The title, and the text without menus, adverts and footers."""
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # about its own downloader, which is unused
    import trafilatura

    tree = parse(source(data, charset).text)
    title = " ".join((tree.findtext(".//title") or "").split())[:300]
    text = trafilatura.extract(tree, include_comments=False, favor_recall=True) or ""
    return title, Document("web page", [Section([Paragraph(text)])])
