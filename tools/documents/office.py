"""What Word, Excel and PowerPoint files share: a package of XML, equations and charts."""

import posixpath
import zipfile
from typing import Any

from lxml import etree

from .marks import PICTURE_MARK, bracket_operand, format_remark, mark_style
from .table import format_csv_row

Xml = Any
EMPTY_ELEMENT = etree.Element("nothing")
PARSER_OPTIONS = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class OfficePackage(zipfile.ZipFile):
    def read_xml(self, name: str | None) -> Xml:
        """A part without its namespaces, which differ between the two standards and add nothing here."""
        if name is None:
            return EMPTY_ELEMENT
        root = etree.fromstring(self.read(name), etree.XMLParser(**PARSER_OPTIONS))
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            for key, value in element.items():
                space, _, plain = key.rpartition("}")
                element.set(f"r{plain}" if space.endswith("relationships") else plain, value)
        for choice in root.xpath("//AlternateContent[Choice]/Fallback"):  # the same again, for old programs
            choice.clear()
        return root

    def related_parts(self, name: str, kind: str = "") -> dict[str, str]:
        """The parts that a part refers to, by their ids."""
        folder, base = posixpath.split(name)
        listed = posixpath.join(folder, "_rels", f"{base}.rels")
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
            for link in self.read_xml(listed if listed in self.NameToInfo else None)
            if link.get("TargetMode") != "External" and (not kind or link.get("Type").endswith(f"/{kind}"))
        }

    def read_related(self, name: str, kind: str) -> Xml:
        return self.read_xml(next(iter(self.related_parts(name, kind).values()), None))

    def describe_drawing(self, name: str, shape: Xml) -> str:
        """A chart's figures, a diagram's words, or a mark for what cannot be read."""
        if chart := attribute_at(shape, ".//chart", "rid"):
            return chart_text(self.read_xml(self.related_parts(name)[chart]))
        if diagram := attribute_at(shape, ".//relIds", "rdm"):
            return format_remark(
                "Diagram", "; ".join(self.read_xml(self.related_parts(name)[diagram]).xpath("//t/text()"))
            )
        if shape.xpath(".//OLEObject | .//oleObj"):
            return "[Embedded object, not read]"
        return PICTURE_MARK if shape.xpath(".//blip | .//imagedata") else ""


def attribute_at(parent: Xml, path: str, attribute: str = "val", default: str = "") -> str:
    found = parent.find(path)
    return default if found is None else str(found.get(attribute, default))


def is_on(parent: Xml, path: str) -> bool:
    return parent.find(path) is not None and attribute_at(parent, path) not in ("0", "false", "off")


def chart_text(chart: Xml) -> str:
    lines = [format_remark("Chart", "".join(chart.xpath("chart/title//t/text()"))) or "[Chart]"]
    for series in chart.iter("ser"):
        names, figures = (
            {point.get("idx"): point.findtext("v", "") for point in reversed(series.xpath(path))}
            for path in ("cat//pt | xVal//pt", "val//pt | yVal//pt")
        )
        points = (f"{names.get(at, '')}: {figures[at]}".removeprefix(": ") for at in reversed(figures))
        lines.append(format_csv_row([" ".join(c.split()) for c in [series.findtext("tx//v", ""), *points]]))
    return "\n".join(filter(None, lines))


def equation(node: Xml) -> str:
    """An equation on one line, with the brackets that its layout stood for."""

    def part(name: str) -> str:
        return "".join(map(equation, node.findall(name)))

    def option(name: str, default: str) -> str:
        return attribute_at(node, f"{node.tag}Pr/{name}", default=default)

    def scripts() -> str:
        return mark_style(part("sub"), "lowered") + mark_style(part("sup"), "raised")

    match node.tag:
        case "t":
            return node.text or ""
        case "del":
            return ""
        case "f" if option("type", "") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            fraction = f"{bracket_operand(part('num'))}/{bracket_operand(part('den'))}"
            beside = (
                "".join(node.xpath("preceding-sibling::*[1]//t/text()"))[-1:]
                + "".join(node.xpath("following-sibling::*[1]//t/text()"))[:1]
            )
            return f"({fraction})" if beside.strip(" =+-−<>≤≥≈,.") else fraction
        case "sSup" | "sSub" | "sSubSup":
            return (part("e") if node.find("e/f") is None else f"({part('e')})") + scripts()
        case "sPre":
            return scripts() + part("e")
        case "rad":
            return f"{mark_style(part('deg'), 'raised')}√({part('e')})"
        case "nary":
            return f"{option('chr', '∫')}{scripts()} {part('e')}"
        case "d":
            inside = option("sepChr", "|").join(map(equation, node.findall("e")))
            return option("begChr", "(") + inside + option("endChr", ")")
        case "func":
            return part("fName") + (part("e") if part("e").startswith("(") else f"({part('e')})")
        case "limLow" | "limUpp":
            return f"{part('e')}{'_' if node.tag == 'limLow' else '^'}({part('lim')})"
        case "acc" | "bar":
            return bracket_operand(part("e")) + option("chr", "\u0302" if node.tag == "acc" else "\u0305")
        case "mr":
            return ", ".join(map(equation, node.findall("e")))
        case "m" | "eqArr" | "oMathPara" if rows := node.xpath("mr | e | oMath"):
            return "; ".join(map(equation, rows))
    return "".join(map(equation, node))
