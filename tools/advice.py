"""Takes the advice to the model out of a note, and leaves the facts that a person needs.

A note states its facts first. Advice follows as a command, such as "For base 10, write log10", which helps
only whoever writes the next call. The model gets the whole note, and the raw result shows it too.
"""

import re

# A full stop inside quotes or brackets, as in a cell that a note cites, does not end a sentence.
SENTENCE_PATTERN = re.compile(
    r"""(?: "[^"]*" | (?<!\w)'[^']*' | \([^()]*\) | . )+? (?: \.\s+ | \Z )""", re.DOTALL | re.VERBOSE
)
COMMAND_PATTERN = re.compile(
    r"""
      (?: For | To | If ) \ .* ,\ (?: pass | write | use | give | leave | compare | search ) \b
    | (?: Pass | Try | Give | Select | Cast | Draw | Group | GROUP\ BY | Add\ ORDER\ BY
        | Leave\ out | Report\ it | Compare\ again ) \b
    """,
    re.VERBOSE,
)
# Advice that ends a sentence whose first part is a fact.
COMMAND_CLAUSE_PATTERN = re.compile(r"(?:; if wrong, pass|: give|: read_file shows) .*")


def without_advice(note: str) -> str:
    """Return a note's facts. A sentence that is not recognised as advice is kept."""
    facts = []
    for position, sentence in enumerate(SENTENCE_PATTERN.findall(note)):
        # The first sentence is never a command, though it may begin with a column named Group.
        is_command = position > 0 and COMMAND_PATTERN.match(sentence)
        is_about_reader = sentence.startswith(("The user sees ", "The user can "))
        if not is_command and not is_about_reader:
            facts.append(COMMAND_CLAUSE_PATTERN.sub(".", sentence.strip()))
    return " ".join(facts)


def note_blocks(*notes: str) -> list[dict[str, object]]:
    """A block of small print for each note that has any facts."""
    texts = [without_advice(note) for note in notes]
    return [{"type": "text", "text": text, "quiet": True} for text in texts if text]
