"""The page: its server and routes, drawing a log, and sharing the server among visitors.

This is the only part of glassloop that imports Gradio. `launching.launch` starts it.
"""
