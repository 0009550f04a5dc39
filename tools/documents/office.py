"""What Word, Excel and PowerPoint files share: a ZIP archive of XML parts, with charts and pictures."""

import posixpath
import zipfile
from typing import Any

from lxml import etree

from .charts import ChartSource, chart_table
from .marks import PICTURE_MARK, format_remark
from .table import DocumentTable

Xml = Any  # an element of lxml, which ships no types
EMPTY_ELEMENT = etree.Element("nothing")  # stands for a missing element, so that callers need no check
# An entity can name any file on this machine, so none is resolved.
PARSER_OPTIONS = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


class OfficePackage(zipfile.ZipFile):
    """An Office file. Each file inside it is called a part, and parts refer to each other by id."""

    def read_xml(self, name: str | None) -> Xml:
        """A part without its namespaces, which differ between the two standards and add nothing here."""
        if name is None:
            return EMPTY_ELEMENT
        root = etree.fromstring(self.read(name), etree.XMLParser(**PARSER_OPTIONS))
        remove_namespaces(root)
        # A fallback repeats the content of its choice, for older programs.
        for fallback in root.xpath("//AlternateContent[Choice]/Fallback"):
            fallback.clear()
        return root

    def related_parts(self, name: str, kind: str = "") -> dict[str, str]:
        """The names of the parts that a part refers to, by their ids. `kind` is such as "styles"."""
        folder, file_name = posixpath.split(name)
        relationships = posixpath.join(folder, "_rels", f"{file_name}.rels")
        if relationships not in self.NameToInfo:
            return {}
        parts = {}
        for link in self.read_xml(relationships):
            is_wanted = not kind or link.get("Type").endswith(f"/{kind}")
            if is_wanted and link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, link.get("Target")))
                parts[link.get("Id")] = target.lstrip("/")
        return parts

    def read_related(self, name: str, kind: str) -> Xml:
        """The first part of this kind that a part refers to, or an empty element."""
        names = list(self.related_parts(name, kind).values())
        return self.read_xml(names[0]) if names else EMPTY_ELEMENT

    def read_charts(self, name: str, shape: Xml, source: ChartSource | None = None) -> list[DocumentTable]:
        """A table for each chart in a shape, which may be a group. The part `name` holds the shape."""
        chart_ids = shape.xpath(".//chart/@rid")
        return [chart_table(self.read_xml(self.related_parts(name)[each]), source) for each in chart_ids]

    def describe_drawing(self, name: str, shape: Xml) -> str:
        """A diagram's words, or a mark for what cannot be read. The part `name` holds the shape."""
        if diagram_id := attribute_at(shape, ".//relIds", "rdm"):
            diagram = self.read_xml(self.related_parts(name)[diagram_id])
            return format_remark("Diagram", "; ".join(diagram.xpath("//t/text()")))
        if shape.xpath(".//OLEObject | .//oleObj"):
            return "[Embedded object, not read]"
        return PICTURE_MARK if shape.xpath(".//blip | .//imagedata") else ""


def remove_namespaces(root: Xml) -> None:
    """Make `w:p` into `p` and `w:val` into `val`. `r:id` becomes `rid`, as an element can also have `id`."""
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]
        for key, value in element.items():
            namespace, _, name = key.rpartition("}")
            element.set(f"r{name}" if namespace.endswith("relationships") else name, value)


def attribute_at(parent: Xml, path: str, attribute: str = "val", default: str = "") -> str:
    """An attribute of the first element at `path`. Office keeps most settings in one named `val`."""
    element = parent.find(path)
    return default if element is None else str(element.get(attribute, default))


def is_on(parent: Xml, path: str) -> bool:
    """Whether a switch such as `<strike/>` is there, and not turned off by its value."""
    return parent.find(path) is not None and attribute_at(parent, path) not in ("0", "false", "off")
