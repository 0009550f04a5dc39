"""A PowerPoint file: each slide's text, tables, charts, notes and comments."""

from collections.abc import Iterator

from .document import Document, Paragraph, Section
from .list_numbers import format_list_number
from .marks import TextStyle, format_remark, join_runs
from .office import OfficePackage, Xml, attribute_at, equation
from .table import format_csv_row, merged_cell_text

FORMS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
TRUE = ("1", "true")


def read(package: OfficePackage, name: str) -> Document:
    parts, links = [], package.related_parts(name)
    for number, link in enumerate(package.read_xml(name).xpath("sldIdLst/sldId/@rid"), 1):
        slide = package.read_xml(links[link])
        lines = list(shapes(package, links[link], slide.find("cSld/spTree")))
        notes = package.read_related(links[link], "notesSlide").xpath("//sp[.//ph/@type='body']/txBody")
        lines += (format_remark("Speaker's notes", " ".join(paragraphs(each))) for each in notes)
        for comment in package.read_related(links[link], "comments"):
            lines.append(format_remark("Comment", " ".join(comment.xpath("text/text() | .//t/text()"))))
        hidden = " [hidden]" if slide.get("show") in ("0", "false") else ""
        parts.append(
            Section([Paragraph(line) for line in lines if line], number, f"[Slide {number}]{hidden}")
        )
    return Document("PowerPoint", parts, "slide")


def shapes(package: OfficePackage, name: str, group: Xml) -> Iterator[str]:
    for shape in sorted(
        group, key=lambda each: "title" not in attribute_at(each, "*/nvPr/ph", "type").lower()
    ):
        if shape.tag in ("grpSp", "AlternateContent", "Choice"):
            yield from shapes(package, name, shape)
        elif (table := shape.find(".//tbl")) is not None:
            above: list[str] = []
            for row in table.findall("tr"):
                above = [
                    merged_cell_text(above[at]) if cell.get("vMerge") in TRUE else " ".join(paragraphs(cell))
                    for at, cell in enumerate(row.findall("tc"))
                ]
                yield format_csv_row([" ".join(c.split()) for c in above])
        else:
            yield from paragraphs(shape)
            yield package.describe_drawing(name, shape)


def paragraphs(shape: Xml) -> Iterator[str]:
    counter: dict[int, int] = {}
    for paragraph in shape.iter("p"):
        if not (text := join_runs(map(run, paragraph))):
            continue
        level, scheme = (
            int(attribute_at(paragraph, "pPr", "lvl", "0")),
            attribute_at(paragraph, "pPr/buAutoNum", "type"),
        )
        counter = {depth: last for depth, last in counter.items() if depth < level + bool(scheme)}
        if scheme:
            counter[level] = (
                counter.get(level, int(attribute_at(paragraph, "pPr/buAutoNum", "startAt", "1")) - 1) + 1
            )
            shape_of = "({})" if "ParenBoth" in scheme else "{})" if "Paren" in scheme else "{}."
            text = f"{shape_of.format(format_list_number(counter[level], FORMS.get(scheme[:7], '1')))} {text}"
        yield text


def run(element: Xml) -> tuple[str, TextStyle]:
    if element.tag == "br":
        return "\n", ""
    if element.tag == "m":
        return "".join(map(equation, element)), ""
    text, lift = element.findtext("t", ""), float(attribute_at(element, "rPr", "baseline", "0").rstrip("%"))
    if attribute_at(element, "rPr", "strike", "noStrike") != "noStrike":
        return text, "struck out"
    return text, "raised" if lift > 0 else "lowered" if lift < 0 else ""
