"""Markdown as models write it: with formulas, with no HTML, and with `x**2 + y**2` left as it is."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

# Private-use characters, which stand for receipts and for a formula's bars while the text is being parsed.
PINS = "\U000f0000-\U000ffffc"
BAR = "\U000ffffd"
PIN = re.compile(f"([{PINS}])")
FORMULA = re.compile(
    r"\$\$(?P<block>.+?)\$\$"
    r"|\\\[(?P<bracketed>(?:(?!(?<!\\)\\\[).)+?)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}(?:(?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\})"
    r"|\\\((?P<inline>(?:(?!(?<!\\)\\\().)+?)\\\)"
    r"|\$(?P<dollars>(?:\\[^\n]|[^$\\\n])+)\$",
    re.DOTALL,
)
DISPLAYED = ("block", "bracketed", "environment")
LONGEST_INLINE = 2_000
TABLE_ROW = re.compile(r"^.*\|.*$", re.MULTILINE)
OPENING = re.compile(r"(?<!\\)\$|\\\(")
# Each of these says that two dollar signs belong to prices or to variables, and hold no formula.
MONEY = re.compile(
    r"""
      ^.\$.*\$[\dA-Z_]                                              # $5-$10, $HOME/$USER
    | ^.\$.*[-/.,:]\$[a-z]                                          # $a/$b
    | ^.\$[\d.][^\\]*[-+=*/]\$[^\s,;)]                              # $4*5=$.20
    | ^.\$.*[*(]\$ | ^.\$\S.*\s\$ | ^.\$\s.*\S\$                    # ($), or a space on one side only
    | ^\d\$[^\\^_] | ^.\$[|\ ]+\$                                   # 5$|6$, |$|$|
    | ^.\$\ ?[\d.,][^\\]*(?<![-+=*/^<>])\ [A-Za-z]{2,}\ (?![-+=*/^<>]).*\$    # a price, and then words
    | ^.\$\ (?![A-Za-z]\ \$)[^\\^_=+<>/]*\$                         # $ 5 and $ 6
    | ^.\$\ .*(?:[-+=*/|]\ \$\ ?[\d(]|\ \|\ .*\$)                   # $ 5 + $ 6, | $ 5 | $ 6 |
    """,
    re.VERBOSE,
)
OPERAND = rf"0-9A-Za-zα-ω²³{PINS}"
OPERATOR = re.compile(rf"(?<=[{OPERAND})\]}}!%])\*\*?(?=[{OPERAND}(√]|\.\d)|__+")


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("js-default")
    markdown.block.ruler.before("code", "formula", formula_block, {"alt": ["paragraph"]})
    markdown.inline.ruler.before("escape", "formula", formula)
    markdown.inline.ruler.before("emphasis", "operator", operator)
    return markdown


def parse(text: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(parser().parse(TABLE_ROW.sub(lambda row: without_bars(row[0]), text)))


def without_bars(row: str) -> str:
    """A table is split into cells before any formula is read, so the bars of `$|x|$` go in disguise."""
    end = 0
    for opening in OPENING.finditer(row):
        if opening.start() >= end and (found := formula_at(row, opening.start(), len(row))):
            end = found.end()
            row = row[: found.start()] + found[0].replace("|", BAR) + row[end:]
    return row


def formula_at(text: str, start: int, end: int) -> re.Match[str] | None:
    found = FORMULA.match(text, start, end)
    if found and found["dollars"]:
        before, after = PIN.sub("", text[max(0, start - 2) : start])[-1:], text[found.end() : found.end() + 2]
        inside = PIN.sub("", found["dollars"]).replace(BAR, "|").replace("\\$", "\\S")
        setting = f"{before.strip() or ' '}${inside}${after.replace('$', ' ')}"
        if len(setting) > LONGEST_INLINE or MONEY.match(setting):
            return None
    return found


def formula(state: StateInline, silent: bool) -> bool:
    if not (found := formula_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content = found[str(found.lastgroup)]
        token.block = found.lastgroup in DISPLAYED
    state.pos = found.end()
    return True


def formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, one of which could pass for a list item or a heading's underline."""
    found = FORMULA.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[end - 1])
    if not found or found.lastgroup not in DISPLAYED or (state.level and "\n>" in found[0]):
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
