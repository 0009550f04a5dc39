"""The function that runs in a worker process to recognise a page."""

from pathlib import Path
from typing import Any

from ...workers import Refusal
from ..errors import refuse_if_damaged
from ..formats import SourceFile
from ..limits import ReadingLimits, read_within_limit
from .pictures import page_picture
from .stored_pages import StoredPages

MAX_SIDE_PIXELS = 3600


def recognise_page(limits: dict[str, Any], cache: str, file: str, number: int) -> None:
    """Recognise a page and cache it, unless another call has done so meanwhile."""
    path, reading_limits = Path(file), ReadingLimits(**limits)
    source = SourceFile(path.name, read_within_limit(path, reading_limits), reading_limits, None)
    stored = StoredPages(path, source, Path(cache))
    if stored.read(number):
        return
    with refuse_if_damaged():
        picture = page_picture(source, number, MAX_SIDE_PIXELS).convert("L")
    try:
        # Imported here, so that a broken installation gives a message and not a worker that never starts.
        from .recognition import recognise

        stored.write(number, recognise(picture))
    except ImportError as error:
        raise Refusal(explain_import_error(error)) from None


def explain_import_error(error: ImportError) -> str:
    if "libGL" in str(error):  # another package has installed the OpenCV that is meant for desktops
        return (
            "OpenCV needs libGL, which this machine lacks. Run: pip uninstall -y opencv-python "
            "&& pip install --force-reinstall --no-deps opencv-python-headless"
        )
    return f"{error.name or 'A library'} cannot be loaded. Install the ocr extra again."
