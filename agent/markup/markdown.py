"""A parser for Markdown as models write it.

It is markdown-it with HTML turned off and rules added for formulas, for asterisks and for three HTML tags.
markdown-it calls each rule at each position. A rule returns whether it matched there and, unless the call is
`silent`, adds what it read to the output.
"""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from .asterisks import bold_rule, not_emphasis_rule
from .formulas import match_formula
from .html_tags import line_break_rule, sub_or_sup_rule
from .placeholders import BAR_PLACEHOLDER

INLINE_FORMULA_START_PATTERN = re.compile(r"(?<!\\)\$|\\\(")  # "$" but not "\$", or "\("


def parse_markdown(text: str) -> SyntaxTreeNode:
    lines = [protect_bars_in_formulas(line) for line in text.split("\n")]
    tokens = get_parser().parse("\n".join(lines))
    return SyntaxTreeNode(tokens)


@cache
def get_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default")
    # "alt" lets a formula start right after a paragraph's last line, with no blank line between them.
    parser.block.ruler.before("code", "formula", block_formula_rule, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "formula", inline_formula_rule)
    parser.inline.ruler.before("emphasis", "bold", bold_rule)
    parser.inline.ruler.before("emphasis", "not_emphasis", not_emphasis_rule)
    parser.inline.ruler.push("line_break", line_break_rule)
    parser.inline.ruler.push("sub_or_sup", sub_or_sup_rule)
    return parser


def protect_bars_in_formulas(line: str) -> str:
    """Replace each "|" inside a formula with a placeholder.

    The parser splits a table's row into cells before it reads any formula, and would cut $|x|$ into three.
    """
    if "|" not in line:
        return line
    last_formula_end = 0
    for opening in INLINE_FORMULA_START_PATTERN.finditer(line):
        start = opening.start()
        if start < last_formula_end:
            continue
        formula = match_formula(line, start, len(line))
        if formula:
            protected = line[start : formula.end].replace("|", BAR_PLACEHOLDER)
            line = line[:start] + protected + line[formula.end :]
            last_formula_end = formula.end
    return line


def block_formula_rule(state: StateBlock, first_line: int, end_line: int, silent: bool) -> bool:
    """Read a display formula that has its lines to itself.

    The inline rule would come too late for it. A line such as "- b" or "=" would already have been read as a
    list item or as a heading's underline.
    """
    # For each line, bMarks and eMarks hold where it begins and ends, and tShift holds its indentation.
    start = state.bMarks[first_line] + state.tShift[first_line]
    formula = match_formula(state.src, start, state.eMarks[end_line - 1])
    if formula is None or not formula.is_display:
        return False
    source = state.src[start : formula.end]
    if state.level > 0 and "\n>" in source:  # a block quote's ">" would become part of the formula
        return False
    last_line = first_line + source.count("\n")
    text_after_formula = state.src[formula.end : state.eMarks[last_line]]
    if text_after_formula.strip():
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = formula.latex
        state.line = last_line + 1
    return True


def inline_formula_rule(state: StateInline, silent: bool) -> bool:
    formula = match_formula(state.src, state.pos, state.posMax)
    if formula is None:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = formula.latex
        token.block = formula.is_display
    state.pos = formula.end
    return True
