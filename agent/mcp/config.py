"""The mcpServers file, as desktop apps and editors write it."""

import json
import os
import re
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ..events import Json
from ..vendors import KEY_VARIABLES

VARIABLE = re.compile(r"\$\{(?:env:)?([\w:.-]+?)(?::-([^}]*))?\}")


class Entry(BaseModel):
    """One server. Each app adds settings of its own, which are passed over."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: str = Field("", validation_alias=AliasChoices("type", "transport", "transportType"))

    @property
    def transports(self) -> list[str]:
        """The ways to try. A bare address may be of either kind, and the protocol says which goes first."""
        if self.command:
            return ["stdio"]
        if self.type.lower() == "sse":
            return ["sse"]
        return ["http"] if self.type else ["http", "sse"]

    @property
    def secrets(self) -> list[str]:
        """Whatever might be a token, longest first. A short value, such as "true", is none."""
        values = [*self.env.values(), *" ".join(self.headers.values()).split(), self.url]
        return sorted((value for value in values if len(value) >= 8), key=len, reverse=True)


def read_servers(path: Path) -> Json:
    """The entries that are switched on, by name and unchecked, so that a wrong one fails alone."""
    import json5

    data = path.read_bytes()
    try:
        file = json5.loads(data.decode(json.detect_encoding(data)))  # editors allow comments and a last comma
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {str(error).replace('<string>:', 'line ')}.") from None
    match file:
        case {"mcpServers": {**servers}} | {"servers": {**servers}} | {"mcp": {"servers": {**servers}}}:
            return {str(name): entry for name, entry in servers.items() if not is_off(entry)}
    raise ValueError(f'{path} lists no servers. Write {{"mcpServers": {{"NAME": {{"command": "..."}}}}}}.')


def is_off(entry: Any) -> bool:
    return isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False)


def read_entry(written: Any, file: Path) -> Entry:
    folder = file.resolve().parent
    project = folder.parent if folder.name in (".vscode", ".cursor") else folder
    variables = {**os.environ, "workspaceFolder": str(project), "userHome": str(Path.home())}
    try:
        entry = Entry.model_validate(fill_in(written, variables))
    except ValidationError as error:
        flaw = error.errors()[0]
        raise ValueError(
            f"its {'.'.join(map(str, flaw['loc'])) or 'entry'} is wrong ({flaw['msg']})"
        ) from None
    if not entry.command and not entry.url.lower().startswith(("http://", "https://")):
        raise ValueError('it needs a "command", or a "url" that starts with http:// or https://')
    return entry


def fill_in(value: Any, variables: dict[str, str]) -> Any:
    def look_up(found: re.Match[str]) -> str:
        name, default = found.groups()
        if any(name.upper() in names for names in KEY_VARIABLES.values()):
            raise ValueError(f"{name} is never passed to a server. Give it a key under another variable")
        if name not in variables and default is None:
            raise ValueError(f"{found[0]} has no value. Set that variable, or write the value in the file")
        return variables.get(name) or default or ""

    match value:
        case str():
            return VARIABLE.sub(look_up, re.sub("^~/", "${userHome}/", value))
        case bool():
            return json.dumps(value)
        case list():
            return [fill_in(each, variables) for each in value]
        case dict():
            return {key: fill_in(each, variables) for key, each in value.items() if each is not None}
    return value
