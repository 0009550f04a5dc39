"""Brings an old log up to the current format, in memory, as it is loaded. The file is not changed.

This is the only module that knows about old formats. Format 1 lacks two things that format 2 stores: a
result's `description` and a request's `sizes`. Both are worked out here from what format 1 did store.

Until a conversation had files of its own, all of a person's files lay in one folder under their own names,
and every conversation could reach them. Such a conversation is given the files that its log shows it used.
"""

import json
import re

from .. import history, splice
from ..events import (
    Attachment,
    Call,
    Event,
    Header,
    Json,
    Reply,
    Request,
    StoredFile,
    ToolResult,
    UserMessage,
)
from ..results.links import site
from .attachments import files_added_by

CURRENT_FORMAT = 2
# How a tool's result begins in each vendor's request body, and in a ReAct prompt.
RESULT_IN_BODY = re.compile(
    r'"(functionResponse|tool_call_id|tool_use_id)":|"(content|text)": "Observation: '
)
# A workbook and one of its sheets, such as "book.xlsx/Costs".
SHEET_PATTERN = re.compile(r"(.+?\.(?:xlsx|xlsm|xlsb|xls|ods))/.+", re.IGNORECASE)
SECOND_FOLDER_PREFIX = "@2/"  # it began the name of an upload if the --files folder had that name too


def migrate(header: Header, events: list[Event]) -> tuple[Header, list[Event]]:
    """The header and the events in the current format.

    The header's `format` does not say which events are old. A format 1 file goes on with new events
    when it is continued, and a fork of it has old events under a new header. So each event is looked at.
    """
    events = add_files(add_sizes(add_descriptions(events)))
    return header.model_copy(update={"format": CURRENT_FORMAT}), events


def log_fields_of_old_page(event: Json) -> Json:
    """Complete an event from a page that was exported before pages held the whole log.

    Such a page has each result's output, and the blocks that show it. It does not say which parts of a result
    are evidence, so none is: the stored verdicts stand, and the result confirms nothing new.
    """
    if event["type"] != "tool_result":
        return {}
    return {"description": {"blocks": event["blocks"], "badge": event["badge"], "sources": []}}


def add_descriptions(events: list[Event]) -> list[Event]:
    calls = {call.id: call for reply in history.of_type(Reply, events) for call in reply.calls}
    migrated: list[Event] = []
    for event in events:
        if isinstance(event, ToolResult) and event.status == "ok" and event.description is None:
            description = describe_old_result(calls[event.call_id], event)
            event = event.model_copy(update={"description": description})
        migrated.append(event)
    return migrated


def describe_old_result(call: Call, result: ToolResult) -> Json:
    """Recognise the results of the tools that format 1 had, by their fields."""
    if call.name in ("delegate", "read_more") and not result.edited:
        return {"sources": []}
    match result.output:
        case {"result": _, "read_as": _}:
            return describe_maths(result.output, result.display or {})
        case {"engine": _, "results": [*hits]} if all(type(hit) is dict and "link" in hit for hit in hits):
            return describe_search(result.output)
        case {"link": str(), "title": _, "text": str()}:
            return describe_web_page(call, result.output)
        case {"written": str(name)} if isinstance(call.inputs.get("content"), str):
            file = {"type": "file", "title": "Wrote", "name": name, "text": call.inputs["content"]}
            return {"blocks": [file, {"type": "fields", "fields": result.output}]}
    return {}


def describe_maths(output: Json, display: Json) -> Json:
    exact = output["result"]
    blocks = []
    if display.get("latex") and output.get("latex"):
        fields = {
            name.title(): output[name]
            for name in ("decimal", "method", "note")
            if output.get(name) and output[name] != exact
        }
        blocks = [
            {"type": "formula", "title": "Read as", "latex": display["latex"]},
            {"type": "formula", "title": "Result", "latex": output["latex"]},
            {"type": "fields", "fields": fields},
        ]
    calculation = {"read_as": output["read_as"], "result": str(exact), "latex": output.get("latex") or ""}
    source = {"name": "the maths result", "text": [exact, output.get("decimal")], "calculation": calculation}
    description: Json = {"blocks": blocks, "sources": [source]}
    if check := output.get("check"):
        description["badge"] = {"text": str(check), "tone": "good" if check == "verified" else "warn"}
    return description


def describe_search(output: Json) -> Json:
    hits = output["results"]
    note = f"{len(hits)} from {output['engine']}. {output.get('note', '')}"
    return {
        "blocks": [{"type": "links", "links": hits}, {"type": "text", "text": note, "quiet": True}],
        "sources": [web_source("a search result on ", hit, hit) | {"snippet": True} for hit in hits],
    }


def describe_web_page(call: Call, page: Json) -> Json:
    heading = {"type": "links", "links": [{"link": page["link"], "title": page["title"] or ""}]}
    description: Json = {"blocks": [heading, {"type": "text", "text": page["text"]}]}
    # Only fetch_page is known to have opened the link that it was given, perhaps through a redirect.
    if call.name == "fetch_page":
        text = [f"Asked for {call.inputs.get('url')}", page["title"], page["text"]]
        description["sources"] = [web_source("", page, text)]
    return description


def web_source(name_prefix: str, page: Json, text: object) -> Json:
    link = str(page["link"])
    return {"name": name_prefix + site(link), "link": link, "title": page.get("title") or "", "text": text}


def add_sizes(events: list[Event]) -> list[Event]:
    """Measure the main agent's requests from its last answered step on. The page shows no earlier sizes."""
    requests = [request for request in history.of_type(Request, events) if request.scope is None]
    first_seq = last_answered_step(events)
    migrated = list(events)
    body: Json = {}
    for request in requests:
        body = splice.apply(body, request.splice)
        if request.seq >= first_seq and not request.sizes:
            migrated[request.seq] = request.model_copy(update={"sizes": measure_body(body)})
    return migrated


def last_answered_step(events: list[Event]) -> int:
    """The `seq` of the main agent's last request for a step that got a reply, or 0 if there is none."""
    answered_seq = 0
    request = None
    for event in events:
        if event.scope is not None:
            continue
        if isinstance(event, Request):
            request = event
        elif isinstance(event, Reply) and request and request.purpose == "step":
            answered_seq = request.seq
    return answered_seq


def measure_body(body: Json) -> dict[str, int]:
    """How many characters the prompt, the tools, the turns and the results take, in any vendor's body."""
    system = body.get("systemInstruction") or body.get("system") or ""
    sizes = {"prompt": len(str(system)), "tools": len(str(body.get("tools") or ""))}
    messages = body.get("contents") or body.get("messages")
    if not isinstance(messages, list):
        return sizes
    for message in messages:
        text = json.dumps(message)
        if RESULT_IN_BODY.search(text):
            part = "results"
        elif text.startswith('{"role": "system"'):
            part = "prompt"
        else:
            part = "turns"
        sizes[part] = sizes.get(part, 0) + len(text)
    return sizes


def add_files(events: list[Event]) -> list[Event]:
    """Name the stored files that old events used. A new event has the field for them, even if it is empty."""
    calls = {call.id: call for reply in history.of_type(Reply, events) for call in reply.calls}
    known_names: set[str] = set()
    migrated: list[Event] = []
    for event in events:
        if isinstance(event, UserMessage) and event.attachments:
            attachments = tuple(add_attached_file(attachment) for attachment in event.attachments)
            event = event.model_copy(update={"attachments": attachments})
        elif isinstance(event, ToolResult) and "files" not in event.model_fields_set:
            files = files_used_by(calls[event.call_id], event, known_names)
            if files:
                event = event.model_copy(update={"files": tuple(files)})
        known_names.update(file.name for file in files_added_by(event))
        migrated.append(event)
    return migrated


def add_attached_file(attachment: Attachment) -> Attachment:
    # The log has a picture itself. A call that also read it from the folder is found by `files_used_by`.
    if "file" in attachment.model_fields_set or attachment.image:
        return attachment
    return attachment.model_copy(update={"file": old_file(attachment.name, attachment.size)})


def files_used_by(call: Call, result: ToolResult, known_names: set[str]) -> list[StoredFile]:
    """The file that a call wrote, or those that it read and that the conversation did not have yet."""
    if result.status != "ok":
        return []
    match call.name, result.output:
        case "write_file", {"written": str(name), "bytes": int(size)} if 0 <= size < 10**15:
            return [old_file(name, size)]
    files = [old_file(name) for name in dict.fromkeys(names_read_by(call, result))]
    return [file for file in files if file.name not in known_names]


def names_read_by(call: Call, result: ToolResult) -> list[str]:
    """The files whose contents are in a result. A file that was only listed was not used."""
    names: list[object] = []
    match call.name, result.output:
        case (("read_file" | "describe_table"), {"path": path}):
            names = [path]
        case "compare_files", {"old_path": old_path, "new_path": new_path}:
            names = [old_path, new_path]
        case "search_documents", {"passages": [*passages]}:
            names = [passage.get("path") for passage in passages if isinstance(passage, dict)]
        case "search_files", {"files": [*entries]}:
            names = [entry.get("path") for entry in entries if isinstance(entry, dict) and "matches" in entry]
        case "query_tables", {"tables": [*tables]}:
            names = [SHEET_PATTERN.sub(r"\1", str(table)) for table in tables]
    return [name for name in names if isinstance(name, str)]


def old_file(name: str, size: int | None = None) -> StoredFile:
    """An old file's id is its name. Its size, where the log has it, tells if it has been replaced since."""
    name = name.removeprefix(SECOND_FOLDER_PREFIX)
    return StoredFile(name=name, id=name, size=size)
