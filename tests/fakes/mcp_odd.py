"""An MCP server of the older protocol, whose tools have unusual names and schemas. Each echoes its call.

It lists two tools on each page. It is written without a library, since the official SDK refuses to send a
schema that breaks the rules.
"""

import json
import sys

NAMES = ["files/read", "files.read", "files_read", "3d", "café", "搜索", "x" * 100, "x" * 101, "web_search"]
TEXT = {"type": "string"}
SCHEMAS = {
    "absent": None,
    "empty": {},
    "nulls": {"type": "object", "properties": None, "required": None, "$schema": 7},
    "old_draft": {
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {
            "n": {"type": "INTEGER", "minimum": 0, "exclusiveMinimum": True, "required": True},
            "pair": {"type": "array", "items": [TEXT, {"type": "any"}]},
            "bare": {"type": ["array", "null"]},
            "anything": True,
            "shorthand": "string",
        },
        "required": ["n", "not_declared"],
    },
    "references": {
        "$ref": "#/definitions/node",
        "definitions": {
            "node": {
                "properties": {
                    "label": TEXT,
                    "children": {"type": "array", "items": {"$ref": "#/definitions/node"}},
                    "lost": {"$ref": "#/nowhere", "description": "Kept."},
                }
            }
        },
    },
    "choice": {
        "oneOf": [
            {"properties": {"kind": {"const": "id"}, "id": TEXT}, "required": ["kind", "id"]},
            {"properties": {"kind": {"const": "all"}}, "required": ["kind"]},
        ]
    },
    "arguments": {"properties": {"$filter": TEXT, "page[size]": TEXT, "reasoning": TEXT, "function": TEXT}},
}
TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in NAMES]
TOOLS += [{"name": name, "inputSchema": schema, "outputSchema": {}} for name, schema in SCHEMAS.items()]


def answer(method, params):
    if method == "initialize":
        about = {"name": "odd", "version": "1"}
        return {
            "result": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": about}
        }
    if method == "tools/list":
        start = int(params.get("cursor") or 0)
        # After the last page it goes back to the first, so the cursors never end.
        return {"result": {"tools": TOOLS[start : start + 2], "nextCursor": str((start + 2) % len(TOOLS))}}
    if method == "tools/call":
        echo = {"name": params["name"], "arguments": params["arguments"], "$ref": "#"}
        return {"result": {"content": [], "structuredContent": echo}}
    return {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin.buffer):
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
