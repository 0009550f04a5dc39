"""Finding LaTeX formulas in a model's text, and telling them from other uses of the dollar sign."""

import re
from typing import NamedTuple

from .placeholders import remove_mark_placeholders, remove_placeholders

# Each `(?! ... )` ends the search at the next opening delimiter. Without it, a text with many unclosed
# delimiters would take quadratic time.
FORMULA_PATTERN = re.compile(
    r"""
      \$\$ (?P<double_dollars> .+? ) \$\$                           # $$x$$
    | \\\[ (?P<brackets> (?: (?! (?<!\\) \\\[ ) . )+? ) \\\]        # \[x\]
    | (?P<environment>                                              # \begin{align} x \end{align}
        \\begin\{ (?P<name> [a-z]+ \*? ) \}
        (?: (?! \\begin\{ (?P=name) \} ) . )+?
        \\end\{ (?P=name) \}
      )
    | \\\( (?P<parentheses> (?: (?! (?<!\\) \\\( ) . )+? ) \\\)     # \(x\)
    | \$ (?P<dollars> (?: \\[^\n] | [^$\\\n] )+ ) \$                # $x$, on one line
    """,
    re.DOTALL | re.VERBOSE,
)
DISPLAY_GROUPS = ("double_dollars", "brackets", "environment")
MAX_DOLLAR_FORMULA_CHARS = 2_000

# Each of these shows that a pair of dollar signs holds no formula. It is matched from the start of a string
# that has one character before the first sign, the pair with its content, and two characters after it.
NOT_A_FORMULA_PATTERN = re.compile(
    r"""
      . \$ .* \$ [\dA-Z_]                           # the second sign starts a price or a name: $5-$10, $A/$B
    | . \$ .* [-/.,:] \$ [a-z]                      # a list of variables: $a/$b
    | . \$ [\d.] [^\\]* [-+=*/] \$ [^\s,;)]         # a sum of prices: $4*5=$.20
    | . \$ .* [*(] \$                               # the second sign follows "(" or "*": ($) or cents ($)
    | . \$ \S .* \s \$                              # a space inside the second sign only: $5 or $
    | . \$ \s .* \S \$                              # a space inside the first sign only: 5$ to 10$
    | \d \$ [^\\^_]                                 # the first sign follows an amount: 5$|6$
    | . \$ [|\ ]+ \$                                # table cells that hold only a sign: |$|$|
    | . \$ \ ? [\d.,] [^\\]*                        # an amount, and then a word with no operator beside it:
        (?<![-+=*/^<>]) \ [A-Za-z]{2,} \ (?![-+=*/^<>]) .* \$       # $5 for each adult,$
    | . \$ \ (?! [A-Za-z] \ \$ ) [^\\^_=+<>/]* \$   # a space, and then no maths: $ 5 and $ 6, but not $ x $
    | . \$ \ .* [-+=*/|] \ \$ \ ? [\d(]             # a sum of prices with spaces: $ 5 + $ 6
    | . \$ \ .* \ \| \ .* \$                        # prices in two cells: | $ 5 | $ 6 |
    """,
    re.VERBOSE,
)


class LatexSpan(NamedTuple):
    latex: str
    is_display: bool  # it is set on a line of its own, and not within a sentence
    end: int  # the position just after its closing delimiter


def match_formula(text: str, start: int, end: int) -> LatexSpan | None:
    """Return the formula that begins at `start` and lies within `text[start:end]`, if there is one."""
    match = FORMULA_PATTERN.match(text, start, end)
    if match is None:
        return None
    group = str(match.lastgroup)
    if group == "dollars" and not dollars_hold_formula(text, match):
        return None
    return LatexSpan(match[group], group in DISPLAY_GROUPS, match.end())


def dollars_hold_formula(text: str, match: re.Match[str]) -> bool:
    """Whether a match for $...$ is a formula, and not the text between two prices or shell variables."""
    # Two characters are taken because one of them may be a mark's placeholder.
    preceding = remove_mark_placeholders(text[max(0, match.start() - 2) : match.start()])
    before = preceding[-1:].strip() or " "
    # The pattern expects exactly two dollar signs, so any others are replaced.
    content = remove_placeholders(match["dollars"]).replace("\\$", "\\S")
    after = text[match.end() : match.end() + 2].replace("$", " ")
    in_context = f"{before}${content}${after}"
    return len(in_context) <= MAX_DOLLAR_FORMULA_CHARS and not NOT_A_FORMULA_PATTERN.match(in_context)
