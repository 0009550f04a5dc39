"""The limits on one maths problem, and the messages for a problem that goes over them."""

from ..workers import WorkerSpec

PROBLEM_SECONDS = 10  # of processor time
MAX_MEMORY_BYTES = 2**30  # bytes
MAX_INPUT_CHARACTERS = 4000
MAX_RESULT_CHARACTERS = 8000
MAX_NESTING = 50  # levels of an expression
MAX_DIGITS = 1_000_000  # in any number, including intermediate ones
MAX_DIGITS_SHOWN = 1000  # longer numbers come back in scientific notation
MAX_DEGREE = 1000  # of a polynomial
MAX_ORDER = 100  # of a derivative or a series

MATHS = WorkerSpec(
    "maths.jobs", PROBLEM_SECONDS, MAX_MEMORY_BYTES, "Write it another way, or in smaller parts."
)

TOO_SLOW = MATHS.time_limit_message
TOO_DEEP = f"The expression is nested more than {MAX_NESTING} levels deep. Work it out in parts."
TOO_LARGE = (
    f"This needs a number of more than {MAX_DIGITS:,} digits, which is over the limit. "
    "Work with logarithms instead, such as b*log10(a) for a**b."
)
