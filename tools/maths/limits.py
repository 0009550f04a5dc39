"""The limits on one maths problem, and the messages for a problem that goes over them."""

from ..workers import Refusal as Refusal
from ..workers import WorkerSpec

SECONDS = 10  # of processor time
MEMORY = 2**30  # bytes
MAX_INPUT_CHARACTERS = 4000
MAX_RESULT_CHARACTERS = 8000
DEEPEST_NESTING = 50  # levels of an expression
MOST_DIGITS = 1_000_000  # in any number, including intermediate ones
MAX_DIGITS_SHOWN = 1000  # longer numbers come back in scientific notation
HIGHEST_DEGREE = 1000  # of a polynomial
HIGHEST_ORDER = 100  # of a derivative or a series

MATHS = WorkerSpec("maths.jobs", SECONDS, MEMORY, "Write it another way, or in smaller parts.")

TOO_SLOW = MATHS.time_limit_message
TOO_DEEP = f"The expression is nested more than {DEEPEST_NESTING} levels deep. Work it out in parts."
TOO_LARGE = (
    f"This needs a number of more than {MOST_DIGITS:,} digits, which is over the limit. "
    "Work with logarithms instead, such as b*log10(a) for a**b."
)
