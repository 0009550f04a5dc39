"""The page: the only part of glassloop that imports Gradio."""

from .launching import launch

__all__ = ["launch"]
