"""The page: the only part of glassloop that imports Gradio."""

from .server import launch

__all__ = ["launch"]
