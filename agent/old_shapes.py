"""What format 1 did not store, guessed from the shapes of its results and bodies. Nothing else guesses."""

import json
import re

from .events import Call, Json, ToolResult
from .links import site

WIRE_RESULT = re.compile(r'"(functionResponse|tool_call_id|tool_use_id)":|"(content|text)": "Observation: ')


def description(call: Call, result: ToolResult) -> Json:
    match result.output:
        case _ if call.name in ("delegate", "read_more") and not result.edited:
            return {"sources": []}
        case {"result": _, "read_as": _}:
            return maths(result.output, result.display or {})
        case {"engine": engine, "results": [*hits]} if all(type(h) is dict and "link" in h for h in hits):
            note = f"{len(hits)} from {engine}. {result.output.get('note', '')}"
            return {
                "blocks": [{"type": "links", "links": hits}, {"type": "text", "text": note, "quiet": True}],
                "sources": [web("a search result on ", hit, hit) | {"snippet": True} for hit in hits],
            }
        case {"link": str(link), "title": title, "text": str(text)}:
            heading = {"type": "links", "links": [{"link": link, "title": title or ""}]}
            # Only this tool is known to have been where it was sent, if by a redirect.
            read = web("", result.output, [f"Asked for {call.inputs.get('url')}", title, text])
            found = {"sources": [read]} if call.name == "fetch_page" else {}
            return {"blocks": [heading, {"type": "text", "text": text}], **found}
        case {"written": str(name)} if isinstance(content := call.inputs.get("content"), str):
            file = {"type": "file", "title": "Wrote", "name": name, "text": content}
            return {"blocks": [file, {"type": "fields", "fields": result.output}]}
    return {}


def web(lead: str, page: Json, text: object) -> Json:
    link = str(page["link"])
    return {"name": lead + site(link), "link": link, "title": page.get("title") or "", "text": text}


def maths(output: Json, display: Json) -> Json:
    exact, check = output["result"], str(output.get("check") or "")
    shown = {"Read as": display.get("latex"), "Result": output.get("latex")}
    fields = {name.title(): output.get(name) for name in ("decimal", "method", "note")}
    blocks = [{"type": "formula", "title": title, "latex": latex} for title, latex in shown.items()]
    blocks.append({"type": "fields", "fields": {k: v for k, v in fields.items() if v and v != exact}})
    worked = {"read_as": output["read_as"], "result": str(exact), "latex": shown["Result"] or ""}
    return {
        "blocks": blocks if all(shown.values()) else [],
        "sources": [{"name": "the maths result", "text": [exact, fields["Decimal"]], "calculation": worked}],
        "badge": {"text": check, "tone": "good" if check == "verified" else "warn"} if check else None,
    }


def sizes(body: Json) -> dict[str, int]:
    found = {"prompt": [body.get("systemInstruction") or body.get("system")], "tools": [body.get("tools")]}
    messages = body.get("contents") or body.get("messages")
    for text in map(json.dumps, messages if isinstance(messages, list) else []):
        part = "prompt" if text.startswith('{"role": "system"') else "turns"
        found.setdefault("results" if WIRE_RESULT.search(text) else part, []).append(text)
    return {part: sum(len(str(each or "")) for each in texts) for part, texts in found.items()}
