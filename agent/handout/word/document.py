"""Lays out the document: each question as a heading, and then its answer, table, charts and its sources."""

import base64
import io
from collections.abc import Sequence

from docx.document import Document
from docx.shared import Emu, Inches

from ...events import Event, UserMessage
from ...markup.elements import Node, render
from ...results.description import ImageBlock, TableBlock
from ...results.pictures import UnreadablePicture, prepare_data_uri
from ..turns import AnsweredQuestion, answered_questions
from . import styles
from .answer import AnswerWriter
from .footnotes import WordFootnotes
from .lists import WordLists
from .result_table import describe_omissions, table_nodes
from .text import add_linked_text, add_text, printable, set_directions

MAX_ELEMENTS = 50_000
MAX_HEADING_CHARS = 200
MAX_PICTURE_HEIGHT = Inches(3.5)


def to_docx(events: Sequence[Event]) -> bytes:
    """Return the Word file for a conversation. This can take seconds, so a server calls it in a thread."""
    turns = answered_questions(events)
    answers = render_within_limit(turns)
    document = styles.new_document()
    properties = document.core_properties
    properties.title = printable(heading_for(turns[0].question))
    properties.created, properties.modified = events[0].at, events[-1].at
    footnotes = WordFootnotes(document)
    lists = WordLists(document)

    for turn, nodes in zip(turns, answers, strict=True):
        add_question(document, turn.question)
        for warning in turn.warnings:
            add_line(document, warning, styles.WARNING)
        writer = AnswerWriter(document, footnotes, lists, turn.evidence.marks)
        writer.write(nodes)
        for block in turn.blocks:
            if block.type == "image":
                add_picture(document, block)
            elif block.type == "table":
                add_result_table(document, writer, block)
            elif block.type == "text":
                add_line(document, block.text, styles.WARNING)
        for remark in remarks_under(turn):
            add_linked_text(styles.add_paragraph(document, styles.REMARK), remark)

    set_directions(document.element)
    set_directions(footnotes.element)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def render_within_limit(turns: Sequence[AnsweredQuestion]) -> list[list[Node]]:
    """Parse each answer. A conversation that would take minutes to write is refused before that begins."""
    answers = []
    size = 0
    for turn in turns:
        answers.append(render(turn.text, turn.evidence.marks))
        size += 1 + count_elements(answers[-1]) + len(turn.evidence.marks)
        size += sum(count_elements(table_nodes(block)) for block in turn.blocks if block.type == "table")
        if size > MAX_ELEMENTS:
            raise ValueError(
                f"This conversation is too long for a Word document: it has over {MAX_ELEMENTS:,} "
                "paragraphs, table cells and other elements. Export it as a page, or copy single answers."
            )
    return answers


def count_elements(nodes: Sequence[Node]) -> int:
    return sum(1 + count_elements(node[2:]) for node in nodes if not isinstance(node, str))


def add_line(document: Document, text: str, style: str) -> None:
    add_text(styles.add_paragraph(document, style), text)


def heading_for(question: UserMessage) -> str:
    first_line = question.text.strip().partition("\n")[0]
    return first_line if len(first_line) <= MAX_HEADING_CHARS else f"{first_line[:MAX_HEADING_CHARS]}…"


def add_question(document: Document, question: UserMessage) -> None:
    heading = heading_for(question)
    add_line(document, heading, "Heading 1")
    # This is the lines after the first or, if the heading was shortened, the whole question.
    if rest := question.text.strip().removeprefix(heading).strip():
        add_line(document, rest, "Quote")
    if question.attachments:
        names = ", ".join(attachment.name for attachment in question.attachments)
        add_line(document, f"Attached: {names}", styles.REMARK)


def add_result_table(document: Document, writer: AnswerWriter, table: TableBlock) -> None:
    if table.title:
        add_line(document, table.title, "Caption")
        document.paragraphs[-1].paragraph_format.keep_with_next = True
    writer.write(table_nodes(table))
    if omissions := describe_omissions(table):
        add_line(document, omissions, styles.REMARK)
    if table.query:
        writer.write([["pre", {}, ["code", {}, table.query]]])


def add_picture(document: Document, block: ImageBlock) -> None:
    try:
        _, _, encoded = prepare_data_uri(block.image).partition(",")  # as PNG or JPEG, which Word can show
    except UnreadablePicture:
        add_line(document, f"A picture could not be read: {block.alt}", styles.WARNING)
        return
    paragraph = styles.add_paragraph(document, styles.FIGURE)
    picture = paragraph.add_run().add_picture(io.BytesIO(base64.b64decode(encoded)))
    scale = min(1, styles.TEXT_WIDTH / picture.width, MAX_PICTURE_HEIGHT / picture.height)
    picture.width = Emu(round(picture.width * scale))
    picture.height = Emu(round(picture.height * scale))
    picture._inline.docPr.set("descr", printable(block.alt))  # what a screen reader says
    if block.title:
        paragraph.paragraph_format.keep_with_next = True
        add_line(document, block.title, "Caption")


def remarks_under(turn: AnsweredQuestion) -> list[str]:
    """The quiet lines under an answer: its web sources, how much was read, and what the check found."""
    remarks = [f"Source: {page.title} {page.link}" for page in turn.evidence.pages]
    if turn.evidence.coverage:
        remarks.append(turn.evidence.coverage)
    if turn.evidence.marks:
        remarks.append(f"Checked against the sources: {turn.evidence.summary()}.")
    elif any(character.isdigit() for character in turn.text):
        remarks.append("No figure in this answer was checked against a source.")
    return remarks
