"""Two rules for the parser that tell the asterisks of bold text from those of `2*3` and `x**2`.

Standard Markdown reads `x**2 + y**2` as bold, and `**Total:**42` as plain text. Models mean the opposite.
The second is common in Chinese and Japanese, which put no space around punctuation.
"""

import re

from markdown_it.rules_inline import StateInline, emphasis

from .placeholders import MARK_PLACEHOLDER_RANGE, remove_mark_placeholders

OPERAND_CHARACTERS = f"0-9A-Za-zα-ω²³{MARK_PLACEHOLDER_RANGE}"
NOT_EMPHASIS_PATTERN = re.compile(
    rf"""
      (?<= [{OPERAND_CHARACTERS})\]}}!%] )      # after an operand or a closing bracket,
      \*\*?                                     # the * of 2*3 or the ** of x**2,
      (?= [{OPERAND_CHARACTERS}(√] | \.\d )     # and before another operand
    | __+                                       # or the underscores of __init__
    """,
    re.VERBOSE,
)

OPENING_PUNCTUATION = "（「『【《〈“‘"
BOLD_START_PATTERN = re.compile(
    rf"""
      \*{{2,3}} [{OPENING_PUNCTUATION}€£¥￥]                    # GDP**「増加」**
    | (?<= [^\W{OPERAND_CHARACTERS}] ) \*{{2,3}} [-+−(\["$`]    # 利润**$5**, but not x**-2
    """,
    re.VERBOSE,
)
# These two match the end of the text before the asterisks.
BEFORE_BOLD_END_PATTERN = re.compile(rf"(?:[^\s(\[{OPENING_PUNCTUATION}]|: )\Z")  # "Total:" or "Total: "
NOT_A_BASE_PATTERN = re.compile(r"(?:[A-Za-z]{3}[)!]?|%)\Z")  # Total, (net) or 5%, unlike x or (x + 1)
NOT_AN_EXPONENT_PATTERN = re.compile(r"\*+[A-Za-z]{3,}\b(?!\()")  # **million, unlike **n or **sin(x)
# Asterisks that end bold text, with none before them that begin it.
LATER_BOLD_END_PATTERN = re.compile(rf"(?:(?!\s\*\*).){{0,200}}?[^\s*]\*\*(?![{OPERAND_CHARACTERS}(])")
CONTEXT_CHARS = 8
MAX_DELIMITERS_IN_BOLD = 20


def bold_rule(state: StateInline, silent: bool) -> bool:
    """Let asterisks start or end bold text where no space stands beside them.

    This only says what they may do. The parser pairs them later, and leaves any without a partner as text.
    """
    if silent or not state.src.startswith("**", state.pos, state.posMax):
        return False
    is_between_operands = NOT_EMPHASIS_PATTERN.match(state.src, state.pos, state.posMax) is not None
    may_start = BOLD_START_PATTERN.match(state.src, state.pos, state.posMax) is not None
    may_end = may_end_bold(state, is_between_operands)
    if not may_start and not may_end:
        return False

    first_new = len(state.delimiters)
    emphasis.tokenize(state, silent)
    for delimiter in state.delimiters[first_new:]:
        delimiter.open = (delimiter.open or may_start) and not is_between_operands
        delimiter.close = delimiter.close or may_end
    return True


def may_end_bold(state: StateInline, is_between_operands: bool) -> bool:
    recent = state.delimiters[-MAX_DELIMITERS_IN_BOLD:]
    doubles = [delimiter for delimiter in recent if delimiter.length >= 2]
    if not doubles or not doubles[-1].open:
        return False
    before = remove_mark_placeholders(state.src[max(0, state.pos - CONTEXT_CHARS) : state.pos])
    if not is_between_operands:
        return BEFORE_BOLD_END_PATTERN.search(before) is not None
    # When in doubt it is a power. Read as bold, **2**3 would show as 23.
    touches_word = NOT_A_BASE_PATTERN.search(before) or NOT_AN_EXPONENT_PATTERN.match(state.src, state.pos)
    ends_later = LATER_BOLD_END_PATTERN.match(state.src, state.pos + 2, state.posMax)
    return bool(touches_word) and not ends_later


def not_emphasis_rule(state: StateInline, silent: bool) -> bool:
    """Read operators and double underscores as plain text, before the emphasis rule can take them."""
    match = NOT_EMPHASIS_PATTERN.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True
