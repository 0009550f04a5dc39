"""Wording that the notes and summaries of the file tools share."""


def pluralize(number: int, noun: str) -> str:
    """Such as "1 page" or "1,200 pages"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
