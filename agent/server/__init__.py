"""The page: the only part of glassloop that imports Gradio."""

from .quick_import import import_gradio

import_gradio()

from .launching import launch  # noqa: E402

__all__ = ["launch"]
