"""Markdown as models write it: with formulas, with no HTML, and with `x**2 + y**2` left as it is."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

# Private-use characters, which stand for receipts while the text is being parsed.
PINS = "\U000f0000-\U000ffffd"
FORMULA = re.compile(
    r"\$\$(?P<block>.+?)\$\$"
    r"|\\\[(?P<bracketed>(?:(?!(?<!\\)\\\[).)+?)\\\]"
    r"|\\\((?P<inline>(?:(?!(?<!\\)\\\().)+?)\\\)"
    # Single dollars are a formula only when they hug it, and when it is not a price followed by words.
    r"|\$(?![\s$])(?![\d.,][^$\\]* [A-Za-z]{2,} )(?P<dollars>[^$\n]+)(?<![\s*(])\$(?!\w)",
    re.DOTALL,
)
OPERAND = rf"0-9A-Za-zα-ω²³{PINS}"
OPERATOR = re.compile(rf"(?<=[{OPERAND})\]}}!%])\*\*?(?=[{OPERAND}(√]|\.\d)|__+")
BARE_LINK = re.compile(rf"https?://(?:[^\s<>()\"{PINS}]|\([^\s<>()]*\))+(?<![.,;:!?*'\]])")


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("js-default")
    markdown.block.ruler.before("code", "formula", formula_block, {"alt": ["paragraph"]})
    markdown.inline.ruler.before("escape", "formula", formula)
    markdown.inline.ruler.before("emphasis", "operator", operator)
    return markdown


def formula(state: StateInline, silent: bool) -> bool:
    if not (found := FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = found[str(found.lastgroup)]
        token.block = found.lastgroup in ("block", "bracketed")
    state.pos = found.end()
    return True


def formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, one of which could pass for a list item or a heading's underline."""
    found = FORMULA.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[end - 1])
    if not found or found.lastgroup not in ("block", "bracketed") or (state.level and "\n>" in found[0]):
        return False
    last = first + found[0].count("\n")
    if state.src[found.end() : state.eMarks[last]].strip():
        return False
    if not silent:
        state.push("formula", "math", 0).content = found[found.lastgroup]
        state.line = last + 1
    return True


def operator(state: StateInline, silent: bool) -> bool:
    if not (found := OPERATOR.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True
