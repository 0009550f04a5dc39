"""A PowerPoint file: each slide's text, tables, charts, notes and comments."""

from collections.abc import Iterator

from .document import Document, Part, Style, continued, csv_line, joined, numeral, remark
from .office import Package, Xml, equation, value

FORMS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
TRUE = ("1", "true")


def read(package: Package, name: str) -> Document:
    parts, links = [], package.links(name)
    for number, link in enumerate(package.xml(name).xpath("sldIdLst/sldId/@rid"), 1):
        slide = package.xml(links[link])
        lines = list(shapes(package, links[link], slide.find("cSld/spTree")))
        notes = package.linked(links[link], "notesSlide").xpath("//sp[.//ph/@type='body']/txBody")
        lines += (remark("Speaker's notes", " ".join(paragraphs(each))) for each in notes)
        for comment in package.linked(links[link], "comments"):
            lines.append(remark("Comment", " ".join(comment.xpath("text/text() | .//t/text()"))))
        hidden = " [hidden]" if slide.get("show") in ("0", "false") else ""
        parts.append(Part("\n".join(filter(None, lines)), number, f"[Slide {number}]{hidden}"))
    return Document("PowerPoint", parts, "slide")


def shapes(package: Package, name: str, group: Xml) -> Iterator[str]:
    for shape in sorted(group, key=lambda each: "title" not in value(each, "*/nvPr/ph", "type").lower()):
        if shape.tag in ("grpSp", "AlternateContent", "Choice"):
            yield from shapes(package, name, shape)
        elif (table := shape.find(".//tbl")) is not None:
            above: list[str] = []
            for row in table.findall("tr"):
                above = [
                    continued(above[at]) if cell.get("vMerge") in TRUE else " ".join(paragraphs(cell))
                    for at, cell in enumerate(row.findall("tc"))
                ]
                yield csv_line(above)
        else:
            yield from paragraphs(shape)
            yield package.drawing(name, shape)


def paragraphs(shape: Xml) -> Iterator[str]:
    counter: dict[int, int] = {}
    for paragraph in shape.iter("p"):
        if not (text := joined(map(run, paragraph))):
            continue
        level, scheme = int(value(paragraph, "pPr", "lvl", "0")), value(paragraph, "pPr/buAutoNum", "type")
        counter = {depth: last for depth, last in counter.items() if depth < level + bool(scheme)}
        if scheme:
            counter[level] = (
                counter.get(level, int(value(paragraph, "pPr/buAutoNum", "startAt", "1")) - 1) + 1
            )
            shape_of = "({})" if "ParenBoth" in scheme else "{})" if "Paren" in scheme else "{}."
            text = f"{shape_of.format(numeral(counter[level], FORMS.get(scheme[:7], '1')))} {text}"
        yield text


def run(element: Xml) -> tuple[str, Style]:
    if element.tag == "br":
        return "\n", ""
    if element.tag == "m":
        return "".join(map(equation, element)), ""
    text, lift = element.findtext("t", ""), float(value(element, "rPr", "baseline", "0").rstrip("%"))
    if value(element, "rPr", "strike", "noStrike") != "noStrike":
        return text, "struck out"
    return text, "raised" if lift > 0 else "lowered" if lift < 0 else ""
