"""A Word file as it reads on the page, with tracked changes accepted."""

import re
from collections import defaultdict
from collections.abc import Iterator

from .document import Document, Heading, Paragraph, Section, split_at_headings
from .list_numbers import format_list_number
from .marks import TextStyle, format_remark, join_runs, mark_style
from .office import EMPTY_ELEMENT, OfficePackage, Xml, attribute_at, equation, is_on
from .table import format_csv_row, merged_cell_text

FORMS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
POSITIONS: dict[str, TextStyle] = {"superscript": "raised", "subscript": "lowered"}
# The Symbol and Wingdings fonts keep their signs where letters would be.
SYMBOLS = {
    "Symbol": dict(zip("-£³±´¸°¹»mabDWp·", "−≤≥±×÷°≠≈µαβΔΩπ•", strict=True)),
    "Wingdings": dict(zip("üûþý¨o", "✓✗☑☒☐☐", strict=True)),
}
LEFT_OUT = ("del", "moveFrom", "pPr", "rPr", "sdtPr", "rt")


class Word:
    def __init__(self, package: OfficePackage, name: str) -> None:
        self.package, self.name = package, name
        self.styles = {
            each.get("styleId"): each for each in package.read_related(name, "styles").iter("style")
        }
        self.comments = {each.get("id"): each for each in package.read_related(name, "comments")}
        self.numbering = package.read_related(name, "numbering")
        self.counters: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self.begun: set[tuple[str, int]] = set()
        self.notes: defaultdict[str, dict[str, str]] = defaultdict(dict)  # each note's mark, by kind and id

    def read(self) -> Document:
        main = self.name
        parts = split_at_headings(
            Heading(text, 1) if is_heading else Paragraph(text)
            for text, is_heading in self.blocks(self.package.read_xml(main))
        )
        contents = [str(part.page) for part in parts if part.page]
        for kind in ("footnote", "endnote", "header", "footer"):
            lines: list[str] = []
            for name in self.package.related_parts(main, kind + "s" * kind.endswith("note")).values():
                self.name = name
                lines += (line for line, _ in self.blocks(self.package.read_xml(self.name)) if line.strip())
            if text := "\n".join(f"[{kind.title()}] {line}" for line in dict.fromkeys(lines)):
                parts.append(Section([Paragraph(text)], f"{kind.title()}s"))
        return Document("Word", parts, contents=contents)

    def blocks(self, parent: Xml) -> Iterator[tuple[str, bool]]:
        for child in parent:
            if child.tag == "tbl":
                yield from ((row, False) for row in self.rows(child))
            elif child.tag == "p":
                text, looks = join_runs(self.runs(child)), self.looks(child, "pPr", "pPr/pStyle")
                if text or child.find("pPr/rPr/del") is None:
                    level = next(filter(None, (attribute_at(each, "outlineLvl") for each in looks)), "9")
                    yield self.number(looks) + text, level != "9"
            elif child.tag == "altChunk":
                yield "[Embedded document, not read]", False
            elif child.tag not in LEFT_OUT:
                yield from self.blocks(child)

    def flat(self, parent: Xml) -> str:
        return " ".join(line for line, _ in self.blocks(parent))

    def rows(self, table: Xml) -> Iterator[str]:
        above: list[str] = []
        for row in table.xpath("(tr | */tr | sdt/*/tr)[not(trPr/del)]"):
            cells = [""] * int(attribute_at(row, "trPr/gridBefore", default="0"))
            for cell in row.xpath("tc | */tc | sdt/*/tc"):
                merged = (
                    cell.find("tcPr/vMerge") is not None and attribute_at(cell, "tcPr/vMerge") != "restart"
                )
                cells.append(
                    merged_cell_text("".join(above[len(cells) :][:1])) if merged else self.flat(cell)
                )
                cells += [""] * (int(attribute_at(cell, "tcPr/gridSpan", default="1")) - 1)
            above = cells
            yield format_csv_row([" ".join(c.split()) for c in cells])

    def looks(self, element: Xml, tag: str, reference: str) -> list[Xml]:
        """An element's own properties, then those of its style and of that style's ancestors."""
        owners, name = [element], attribute_at(element, reference)
        while (style := self.styles.get(name)) is not None and style not in owners:
            owners.append(style)
            name = attribute_at(style, "basedOn")
        return [found for owner in owners for found in owner.findall(tag)]

    def style(self, run: Xml) -> TextStyle:
        paragraph = next(run.iterancestors("p"), EMPTY_ELEMENT)
        looks = self.looks(run, "rPr", "rPr/rStyle") + self.looks(paragraph, "rPr", "pPr/pStyle")
        if not looks:
            return ""

        def nearest(tag: str) -> Xml:
            return next((each for each in looks if each.find(tag) is not None), EMPTY_ELEMENT)

        if is_on(nearest("vanish"), "vanish"):
            return "hidden"
        if any(is_on(nearest(tag), tag) for tag in ("strike", "dstrike")):
            return "struck out"
        lift = float(
            attribute_at(nearest("position"), "position", default="0").rstrip("ptcmin")
        )  # in half points
        lift *= len(run.findtext("t", "")) < 5  # a longer run was moved only to line it up
        by_hand: TextStyle = "raised" if lift >= 3 else "lowered" if lift <= -2 else ""
        return POSITIONS.get(attribute_at(nearest("vertAlign"), "vertAlign"), by_hand)

    def runs(self, parent: Xml, style: TextStyle = "") -> Iterator[tuple[str, TextStyle]]:
        for child in parent:
            tag = child.tag
            if tag == "t" or tag in SIGNS:
                yield SIGNS.get(tag, child.text or ""), style
            elif tag == "sym":
                signs = SYMBOLS.get(child.get("font"), {})
                yield signs.get(chr(int(child.get("char"), 16) % 0xF000), "[symbol]"), style
            elif tag in ("oMath", "oMathPara"):
                yield equation(child), ""
            elif tag in ("footnoteReference", "endnoteReference", "footnoteRef", "endnoteRef"):
                kind = tag.partition("Ref")[0]
                marks, note = self.notes[kind], next(child.iterancestors(kind), child).get("id")
                if not child.get("customMarkFollows"):
                    mark = marks.setdefault(
                        note, format_list_number(len(marks) + 1, "1" if kind == "footnote" else "i")
                    )
                    yield mark_style(mark, "raised"), ""
            elif tag == "commentReference":
                yield (
                    " "
                    + format_remark("Comment", self.flat(self.comments.pop(child.get("id"), EMPTY_ELEMENT))),
                    "",
                )
            elif tag in ("drawing", "pict", "object"):
                boxes = child.xpath(".//txbxContent")
                yield self.package.describe_drawing(self.name, child), ""
                yield (
                    "".join(f"\n{line}" for box in boxes for line, _ in self.blocks(box))
                    + "\n" * bool(boxes),
                    "",
                )
            elif tag == "checkBox":
                yield (
                    "☒" if is_on(child, "default" if child.find("checked") is None else "checked") else "☐",
                    "",
                )
            elif tag == "ddList" and (choices := child.xpath("listEntry/@val")):
                yield choices[int(attribute_at(child, "result", default="0"))], ""
            elif tag == "sdt" and is_on(child, "sdtPr/showingPlcHdr"):
                yield "[not filled in]", ""
            elif tag not in LEFT_OUT:
                yield from self.runs(child, self.style(child) if tag == "r" else style)

    def number(self, looks: list[Xml]) -> str:
        """The number that Word puts before a paragraph. It is counted, not stored."""
        name, depth = (
            next(filter(None, (attribute_at(each, f"numPr/{tag}") for each in looks)), "0")
            for tag in ("numId", "ilvl")
        )
        if name == "0" or not (found := self.numbering.xpath("num[@numId=$name]", name=name)):
            return ""
        own, at = found[0], int(depth)
        shared = attribute_at(own, "abstractNumId")
        if link := self.numbering.xpath("abstractNum[@abstractNumId=$id]/numStyleLink/@val", id=shared):
            shared = self.numbering.xpath("string(*[styleLink/@val=$link]/@abstractNumId)", link=link[0])
        defined = self.numbering.xpath("abstractNum[@abstractNumId=$id]/lvl", id=shared)
        levels = {int(each.get("ilvl")): each for each in [*defined, *own.iter("lvl")]}
        level, counter = levels.get(at, EMPTY_ELEMENT), self.counters[shared]
        if attribute_at(level, "numFmt") == "bullet":
            return "• "
        for upper in range(at + 1):
            first = int(attribute_at(levels.get(upper, EMPTY_ELEMENT), "start", default="0"))
            counter.setdefault(upper, first - (upper == at))
        restart = attribute_at(own, f"lvlOverride[@ilvl='{at}']/startOverride")
        counter[at] = int(restart) if restart and (name, at) not in self.begun else counter[at] + 1
        self.begun.add((name, at))
        for deeper in [each for each in counter if each > at]:
            if at < int(attribute_at(levels.get(deeper, EMPTY_ELEMENT), "lvlRestart", default="9")):
                del counter[deeper]

        def shown(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            form = "" if is_on(level, "isLgl") else attribute_at(levels.get(index, EMPTY_ELEMENT), "numFmt")
            return "" if form == "none" else format_list_number(counter.get(index, 1), FORMS.get(form, "1"))

        return (re.sub(r"%(\d)", shown, attribute_at(level, "lvlText")) + " ").lstrip()


def read(package: OfficePackage, name: str) -> Document:
    return Word(package, name).read()
