"""From a tool's return value to what is stored, shown and cited.

- `storing.py` makes the `ToolResult` event, and `to_json.py` and `pictures.py` convert the value for it.
- `picture_worker.py` is the process in which a picture is decoded.
- `description.py` lists what a tool may say about its result, and `reading.py` reads that back from an event.
- `pointers.py` keeps a description from repeating its result in the log.
- `labels.py` numbers each source in the prompt, and `citations.py` finds those numbers in a reply.
- `cutting.py` decides how much of a long result the model is shown at a time.
- `views.py` lists what a tool gives when it is asked to draw a cited part of a document.
- `verdicts.py` lists what a review may say about an answer, and `links.py` finds the links in a text.
"""
