"""Wording that the notes and summaries of the file tools share."""


def pluralize(number: int, noun: str) -> str:
    """Such as "1 page" or "1,200 pages"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def format_ranges(numbers: list[int]) -> str:
    """Rising numbers in the form that `pages` takes, such as "2, 47-49"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
