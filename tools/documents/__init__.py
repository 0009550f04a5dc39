"""Reading, searching and comparing documents. The tools in `tools/files/` and `fetch_page` use this.

- `document.py` and `table.py`: the data model that every reader produces.
- `formats.py`: the table from file format to reader. A new format is added there.
- `pdf/`, `word.py`, `odt.py`, `rtf.py`, `sheets.py`, `slides.py`, `web_pages.py`, `emails.py`,
  `plain_text.py`, `pictures.py`: the readers.
- `loading.py`: a file as a cached document, whose pages are laid out when they are asked for.
- `reading.py`, `outline.py`, `search.py`, `compare.py`, `listing.py`: what the tools do with a document.
- `jobs.py`: the entry points in a worker process, which `running.py` calls.
"""

from .decoding import decode

__all__ = ["decode"]
