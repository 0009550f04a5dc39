"""Finds matching brackets in text that has not been parsed yet."""


def end_of_group(text: str) -> int:
    """Return the index of the first bracket that closes without having opened in `text`.

    Given the text after an opening bracket, that is its closing bracket. With none, return len(text).
    """
    depth = 0
    for index, character in enumerate(text):
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        if depth < 0:
            return index
    return len(text)
