"""Rules for the parser that read the HTML for which Markdown has no syntax: <br>, <sub> and <sup>.

A tag with attributes, one that is not closed, and all other HTML stay text.
"""

import re

from markdown_it.rules_inline import StateInline

LINE_BREAK_PATTERN = re.compile(r"<br ?/?>", re.IGNORECASE)
SUB_OR_SUP_PATTERN = re.compile(r"<(?P<tag>su[bp])>(?P<content>[^<\n]+)</(?P=tag)>", re.IGNORECASE)


def line_break_rule(state: StateInline, silent: bool) -> bool:
    match = LINE_BREAK_PATTERN.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        token = state.push("html_break", "br", 0)
        token.content = match[0]
    state.pos = match.end()
    return True


def sub_or_sup_rule(state: StateInline, silent: bool) -> bool:
    match = SUB_OR_SUP_PATTERN.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        tag = match["tag"].lower()
        outer_end = state.posMax
        state.pos, state.posMax = match.span("content")
        state.push(f"{tag}_open", tag, 1)
        state.md.inline.tokenize(state)
        state.push(f"{tag}_close", tag, -1)
        state.posMax = outer_end
    state.pos = match.end()
    return True
