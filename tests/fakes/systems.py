"""What the system that runs the tests lacks, as marks that skip a test and give the reason."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def can_make_symlinks():
    """Windows allows them only to some users. Wine reports success and makes nothing."""
    with TemporaryDirectory() as folder:
        link = Path(folder, "link")
        with suppress(OSError):
            link.symlink_to("target")
        return link.is_symlink()


IS_WINDOWS = sys.platform == "win32"
IS_WINE = IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")
HAS_SYMLINKS = can_make_symlinks()

needs_symlinks = pytest.mark.skipif(not HAS_SYMLINKS, reason="Symbolic links cannot be made here.")
needs_processor_time = pytest.mark.skipif(IS_WINE, reason="Wine gives no other process's processor time.")
