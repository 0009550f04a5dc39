"""What one problem may cost, and what to say when it costs more."""

from ..workers import Refusal as Refusal
from ..workers import WorkerSpec

SECONDS = 10
MEMORY = 2**30
LONGEST_INPUT = 4000
DEEPEST_NESTING = 50
MOST_DIGITS = 1_000_000  # in any number along the way
MOST_DIGITS_SHOWN = 1000  # longer numbers come back in scientific notation
LONGEST_RESULT = 8000
HIGHEST_DEGREE = 1000
HIGHEST_ORDER = 100  # of a derivative or a series

MATHS = WorkerSpec("maths.jobs", SECONDS, MEMORY, "Write it another way, or in smaller parts.")

TOO_SLOW = MATHS.time_limit_message
TOO_DEEP = f"The expression is nested more than {DEEPEST_NESTING} levels deep. Work it out in parts."
TOO_LARGE = (
    f"This needs a number of more than {MOST_DIGITS:,} digits, which is over the limit. "
    "Work with logarithms instead, such as b*log10(a) for a**b."
)
