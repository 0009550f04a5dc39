"""Finding the quotations in an answer, and telling which of them it attributes to a source."""

import re
from dataclasses import dataclass

from .answer_text import AnswerText

MIN_WORDS = 4
MAX_QUOTATIONS = 40
LEAD_CHARS = 160
FOLLOWING_CHARS = 60
QUOTATION_PATTERN = re.compile(
    r"""
      “(?P<curly>[^“”\n]{1,2000})” | (?<![\w"])"(?P<straight>[^"\n]{1,2000})" | «(?P<angled>[^«»\n]{1,2000})»
    | ^>\ ?(?![*_\ ]*["“«]) (?P<block> .+ (?:\n>\ ?[^\s—–-].*)* )  # a blockquote, without the "— Source" line
    """,
    re.MULTILINE | re.VERBOSE,
)
BLOCKQUOTE_PATTERN = re.compile(r"(?:^>.*\n?)+", re.MULTILINE)
OMISSION_PATTERN = re.compile(r"\[[^\]]*\]|\.\.\.|…|\. \. \.")
# A reference at the end of a blockquote, such as "(p. 4)", is not one of its words.
TRAILING_REFERENCE_PATTERN = re.compile(r" *(?:\([^()]*\d[^()]*\)|[—–] [^—–]{1,60})[ *_.]*\Z")
# Words in a quotation's sentence that say whose it is.
ATTRIBUTION_PATTERN = re.compile(
    r"""\b(?: sa(?:ys?|id) | stat(?:es?|ed|ing) | reads? | not(?:es|ed) | wr(?:ites|ote) | provides
        | specifies | warn(?:s|ed) | adds | explains | requires | describes | puts\ it | told | according\ to
        | per | quot\w+ | words | wording | verbatim | clause | section | paragraph | pages? | pp?(?=\.)
        | source | document | report | filing | file | article | contract | lease | agreement | policy | memo
        | letter | paper | study | author | management | CEO
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# Quotes also hold names, searches and words that the source lacks. These stand just before them.
MENTION_PATTERN = re.compile(
    r"\b(?:line|item|row|under|label\w*|titled|called|named|heading|as"
    r"|search\w*|for|like|term)\W*(?:the )?\W*\Z",
    re.IGNORECASE,
)
OWN_WORDS_PATTERN = re.compile(
    r"\b(?:not|no|never|nothing|nowhere|without|could|might|would|suggest\w*|propos\w+|translat\w+|draft\w*|rewrit\w+"
    r"|reword\w*|revis\w+|paraphras\w+|summar\w+|example|template|in (?:plain|other|short|English))\b|n['’]t",
    re.IGNORECASE,
)
CALLOUT_PATTERN = re.compile(
    r"\W*(?:\*\*|(?:note|tip|warning|important|caveat|disclaimer|bottom line)\b)", re.I
)


@dataclass(frozen=True)
class Quotation:
    start: int
    end: int
    text: str
    cited: frozenset[int]
    is_attributed: bool


def find_quotations(answer: AnswerText) -> list[Quotation]:
    quotations = []
    for match in QUOTATION_PATTERN.finditer(answer.prose):
        group = str(match.lastgroup)
        start = match.start(group)
        text = TRAILING_REFERENCE_PATTERN.sub("", match[group]) if group == "block" else match[group]
        if len(OMISSION_PATTERN.sub("", text).split()) >= MIN_WORDS:
            end = start + len(text)
            cited = answer.labels_for(end)
            quotations.append(Quotation(start, end, text, cited, is_attributed(answer, match, bool(cited))))
    return quotations[:MAX_QUOTATIONS]


def is_attributed(answer: AnswerText, match: re.Match[str], is_cited: bool) -> bool:
    start = match.start()
    # What introduces a blockquote holds for all of it.
    for block in BLOCKQUOTE_PATTERN.finditer(answer.prose):
        if block.start() <= start < block.end():
            start = block.start()
    is_in_block = answer.prose.startswith(">", start)
    before = answer.prose[max(start - LEAD_CHARS, 0) : start]
    if not is_in_block and before.rstrip().endswith((".", "!", "?")):
        before = ""
    lead = re.split(r"(?<!\bp)[.!?][\"”]?\s+(?=[A-Z])|\n(?=.*\w)", before.rstrip("> \n"))[-1]
    if OWN_WORDS_PATTERN.search(lead):
        return False
    if is_in_block:
        asks_for_own_words = re.search(
            r"\b(?:write|draft|translate|rewrite|reword|compose)\b", answer.question, re.I
        )
        return is_cited or not (asks_for_own_words or CALLOUT_PATTERN.match(match["block"] or ""))
    if MENTION_PATTERN.search(lead):
        return False
    following = re.split(r"[.!?]\s+(?=[A-Z])|\n", answer.prose[match.end() : match.end() + FOLLOWING_CHARS])[
        0
    ]
    if OWN_WORDS_PATTERN.search(following) and not ATTRIBUTION_PATTERN.search(lead):
        return False
    return is_cited or bool(ATTRIBUTION_PATTERN.search(f"{lead} {following}"))
