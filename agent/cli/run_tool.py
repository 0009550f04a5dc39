"""`glassloop tool`: running a tool with no model, on arguments from stdin."""

import json
import sys
from contextlib import redirect_stdout

from ..events import Call, ToolResult
from ..log.redaction import redact
from ..providers.vendors import known_keys
from ..rerun.fork import read_arguments
from ..threads import run_sync
from ..tool import Tool
from ..tool_calls import execute


def run_lines(tool: Tool, seconds: float) -> None:
    out = sys.stdout
    with redirect_stdout(sys.stderr):  # so that what a tool prints is not taken for a result
        for line in sys.stdin.buffer:
            if text := line.decode("utf-8-sig", errors="replace").strip():
                print(redact(json.dumps(run_line(tool, text, seconds)), known_keys()), file=out, flush=True)


def run_line(tool: Tool, text: str, seconds: float) -> dict[str, object]:
    try:
        call = Call(name=tool.name, arguments=read_arguments(text))
    except ValueError as error:
        return {"status": "error", "output": str(error)}
    result = run_sync(execute(tool, call, seconds))
    assert isinstance(result, ToolResult)
    printed = {"status": result.status, "output": result.output}
    if result.display:
        printed["display"] = result.display
    return printed
