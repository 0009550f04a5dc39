"""Reads the file that lists MCP servers, in the forms that desktop apps and editors write."""

import json
import os
import re
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from ..events import Json
from ..providers.vendors import KEY_VARIABLES

MIN_SECRET_CHARS = 8  # a shorter value, such as "true", is not a token
EDITOR_FOLDERS = (".vscode", ".cursor")
# ${NAME}, ${env:NAME} or ${NAME:-default}
VARIABLE_PATTERN = re.compile(r"\$\{(?:env:)?(?P<name>[\w:.-]+?)(?::-(?P<default>[^}]*))?\}")


class ServerConfig(BaseModel):
    """One server's entry in the file. Each app adds settings of its own, which are ignored."""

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
        """The transports to try, in order. For a URL without a type, the protocol says to try HTTP first."""
        if self.command:
            return ["stdio"]
        if self.type.lower() == "sse":
            return ["sse"]
        return ["http"] if self.type else ["http", "sse"]

    @property
    def secrets(self) -> list[str]:
        """The values that might be tokens. The longest come first, since one may contain another."""
        header_words = [word for value in self.headers.values() for word in value.split()]
        values = [*self.env.values(), *header_words, self.url]
        return sorted((value for value in values if len(value) >= MIN_SECRET_CHARS), key=len, reverse=True)


def read_entries(path: Path) -> Json:
    """Return the enabled entries by name. They are validated later, so that a wrong one fails alone."""
    import json5  # editors allow comments and trailing commas

    data = path.read_bytes()
    try:
        document = json5.loads(data.decode(json.detect_encoding(data)))
    except ValueError as error:
        cause = str(error).replace("<string>:", "line ")
        raise ValueError(f"{path} is not valid JSON: {cause}.") from None
    match document:
        case {"mcpServers": {**entries}} | {"servers": {**entries}} | {"mcp": {"servers": {**entries}}}:
            return {str(name): entry for name, entry in entries.items() if not is_disabled(entry)}
    raise ValueError(f'{path} lists no servers. Write {{"mcpServers": {{"NAME": {{"command": "..."}}}}}}.')


def is_disabled(entry: Any) -> bool:
    return isinstance(entry, dict) and (entry.get("disabled") is True or entry.get("enabled") is False)


def parse_entry(entry: Any, path: Path) -> ServerConfig:
    """Expand the variables in one entry of the file at `path`, and validate it."""
    folder = path.resolve().parent
    project = folder.parent if folder.name in EDITOR_FOLDERS else folder
    variables = {**os.environ, "workspaceFolder": str(project), "userHome": str(Path.home())}
    try:
        config = ServerConfig.model_validate(expand_variables(entry, variables))
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(part) for part in problem["loc"]) or "entry"
        raise ValueError(f"its {field} is wrong ({problem['msg']})") from None
    if not config.command and not config.url.lower().startswith(("http://", "https://")):
        raise ValueError('it needs a "command", or a "url" that starts with http:// or https://')
    return config


def expand_variables(value: Any, variables: dict[str, str]) -> Any:
    """Expand the variables in every text of a JSON value. Booleans become text, and nulls are dropped."""
    match value:
        case str():
            if value.startswith("~/"):
                value = "${userHome}" + value.removeprefix("~")
            return VARIABLE_PATTERN.sub(lambda match: look_up_variable(match, variables), value)
        case bool():
            return "true" if value else "false"
        case list():
            return [expand_variables(item, variables) for item in value]
        case dict():
            return {key: expand_variables(item, variables) for key, item in value.items() if item is not None}
    return value


def look_up_variable(match: re.Match[str], variables: dict[str, str]) -> str:
    name, default = match["name"], match["default"]
    if any(name.upper() in key_names for key_names in KEY_VARIABLES.values()):
        raise ValueError(f"{name} is never passed to a server. Give it a key under another variable")
    if name not in variables and default is None:
        raise ValueError(f"{match[0]} has no value. Set that variable, or write the value in the file")
    return variables.get(name) or default or ""
