"""Importing Gradio is most of the page's start, and over half of that is work that this app never needs."""

import gc
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any


class OnFirstUse(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def import_gradio() -> None:
    """This leans on the insides of the one version in requirements.txt. A test fails if they move."""
    if "gradio" in sys.modules or not (spec := find_spec("gradio")) or not spec.loader:
        return
    # Gradio's MCP server stays off, and None makes that library seem not to be installed.
    stand_ins: dict[str, Any] = {"mcp": None, "pandas": OnFirstUse("pandas")}
    gc.disable()  # an import makes next to no garbage, and each collection scans all that it has made
    try:
        for name, stand_in in stand_ins.items():
            sys.modules.setdefault(name, stand_in)
        gradio = sys.modules["gradio"] = module_from_spec(spec)
        # Each component would parse its own source twice, to rewrite type stubs that are already installed.
        vars(import_module("gradio.component_meta"))["create_or_modify_pyi"] = lambda *_: None
        spec.loader.exec_module(gradio)
        gc.freeze()
    finally:
        for name, stand_in in stand_ins.items():
            if sys.modules.get(name, ...) is stand_in:
                del sys.modules[name]
        gc.enable()
