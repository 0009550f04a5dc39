"""RapidOCR's two models. One finds the lines of text in a picture, and the other reads a line."""

import math
import os
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from unicodedata import normalize

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # a picture in shades of grey, by row and column
Corners = NDArray[Any]  # four points for each line, clockwise from the top left

# Finding lines takes time and memory by the pixel, and needs less detail than reading them does.
DETECTION_PIXELS = 2_000_000
MAX_LINES = 3000


class ReadCharacter(NamedTuple):
    text: str
    x: float  # roughly its middle, in pixels
    confidence: float  # from 0 to 1
    follows_space: bool


@cache
def load_engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this when it is imported
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    models = files("rapidocr") / "models"
    return RapidOCR(
        params={
            # Given the paths of the models in its wheel, RapidOCR never tries to download any.
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.max_candidates": MAX_LINES,
            "Det.limit_side_len": 32,  # or it would enlarge a narrow picture without bound
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line, which wastes time
            "Global.use_preprocess_img": False,  # it would shrink a long till receipt until it is illegible
            "Global.use_cls": False,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def find_lines(picture: Pixels) -> Corners:
    scale = min(math.sqrt(DETECTION_PIXELS / picture.size), 1)
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = load_engine()(cv2.cvtColor(small, cv2.COLOR_GRAY2BGR), use_det=True, use_rec=False)
    boxes = getattr(found, "boxes", None)
    return np.empty((0, 4, 2)) if boxes is None else np.array(boxes, dtype=float) / scale


def read_line(line: Pixels, left: float = 0) -> list[ReadCharacter]:
    """The characters in the picture of one level line, whose left edge is at `left`."""
    engine = load_engine()
    engine.return_word_box = True
    read = engine.recognize_txt([cv2.cvtColor(line, cv2.COLOR_GRAY2BGR)])
    text, details = read.txts[0], read.word_results[0]
    if not text.strip():
        return []
    # The model reads a line in narrow slices, and gives the slice of each character that is not a space.
    slices = iter(index for word in details.word_cols for index in word)
    slice_width = line.shape[1] / details.line_txt_len
    characters = []
    for previous, character, confidence in zip(" " + text, text, details.confs, strict=False):
        if not character.isspace():
            x = left + (next(slices) + 0.5) * slice_width
            characters.append(ReadCharacter(narrow_form(character), x, confidence, previous.isspace()))
    return characters


def spell(characters: list[ReadCharacter]) -> str:
    return "".join(f" {each.text}" if each.follows_space else each.text for each in characters)


def narrow_form(character: str) -> str:
    """The model was trained on Chinese too, and may write its wide forms of brackets and commas."""
    return normalize("NFKC", character) if "\uff01" <= character <= "\uff5e" else character


def is_ideograph(character: str) -> bool:
    """Whether a character is Chinese, Japanese or Korean."""
    return character >= "\u2e80" and character.isalpha()
