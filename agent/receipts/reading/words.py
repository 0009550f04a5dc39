"""Reducing a label or a clause to the words that say what it is about, so that two can be compared.

The lists here are English. In other languages words are still compared, but only by their spelling.
"""

import re
import unicodedata
from functools import lru_cache

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
PERIODS = frozenset(MONTH_NAMES) | {"quarter", "q1", "q2", "q3", "q4", "halfyear", "ninemonth", "fullyear"}
# Phrases with one meaning, and the words that they all become.
PHRASES = {
    r"(?:first|1st)[- ]quarter|q1": "quarter q1",
    r"(?:second|2nd)[- ]quarter|q2": "quarter q2",
    r"(?:third|3rd)[- ]quarter|q3": "quarter q3",
    r"(?:fourth|4th)[- ]quarter|q4": "quarter q4",
    r"(?:three months|3 months|1[23] weeks) end\w+|quarterly": "quarter",
    r"(?:six|6) months end\w+|half[- ]year": "halfyear",
    r"(?:nine|9) months end\w+": "ninemonth",
    r"(?:twelve months|12 months|5[23] weeks|years?) end\w+|full[- ]year": "fullyear",
    r"u\.s\b\.?|usa": "united states",
    r"u\.k\b\.?|uk": "united kingdom",
    r"(?:share|stock) (?:buybacks?|repurchases?)": "repurchase stock",
    r"pre-?tax": "before taxes",
    r"year before": "year earlier",
    r"ebit": "earnings before interest taxes",
    r"eps": "earnings per share",
    r"r&d": "research development",
    r"sg&a": "selling general administrative",
    r"pp&e|ppe": "property plant equipment",
    r"d&a": "depreciation amortization",
    r"cogs|cost of goods sold": "cost of sales",
    r"capex|capital (?:expenditures?|spending)": "purchases property plant equipment",
    r"(?:currency[- ]neutral|constant[- ]currency)(?: basis)?": "excluding currency",
    r"balance sheets?|income statement|statements? of (?:income|operations|earnings)": "statement",
    r"non-(?=\w)": "non",
    r"long[- ]term": "longterm",
    r"short[- ]term": "shortterm",
}
PHRASE_PATTERNS = {re.compile(rf"\b(?:{phrase})\b"): words for phrase, words in PHRASES.items()}
SYNONYMS = {
    "sales": "revenue",
    "turnover": "revenue",
    "earnings": "income",
    "loss": "income",  # the check of signs tells the two apart
    "profit": "income",
    "profits": "income",
    "stockholders": "shareholders",
    "costs": "expense",
    "cost": "expense",
    "spending": "expense",
    "operations": "operating",
    "buybacks": "repurchase",
    "buyback": "repurchase",
    "amortisation": "amortization",
    "avg": "average",
    "mean": "average",
    "sum": "total",
    "whole": "total",
    "overall": "total",
}
FALLS = (
    r"f[ae]ll(?:s|en|ing)?|drop\w*|(?<!-)down|declin\w+|decreas\w+"
    r"|lower|less|fewer|shr[aiu]nk\w*|reduc\w+|slip\w*"
)
RISES = (
    r"r[io]s(?:e|es|en|ing)|gr[eo]w\w*|increas\w+|(?<!-)up|higher|more|climb\w*|jump\w*|improve[sd]?|surg\w+"
)
FALLS_PATTERN = re.compile(rf"\b(?:{FALLS})\b", re.IGNORECASE)
RISES_PATTERN = re.compile(rf"\b(?:{RISES})\b", re.IGNORECASE)
CHANGE_PATTERN = re.compile(
    r"\b(?:changes?|chg|growth|increases?|decreases?|declines?|variance|difference|yoy|vs)\b|Δ", re.IGNORECASE
)
# Words that can stand for a minus sign, as in "a loss of $5 million".
OUTFLOW_PATTERN = re.compile(
    rf"\b(?:{FALLS}|loss\w*|lost|deficit|negative|owe\w*|short\w*|off|discount\w*|sav\w+|outflows?|used|spen[dt]\w*"
    r"|overspen\w+|paid|pay\w*|repay\w*|expens\w+|costs?|charges?|(?:re)?purchas\w+|bought|buybacks?|dividends?"
    r"|invest\w+|additions|expenditures?|capex|returned|below|behind|benefit|remov\w+|deduct\w+|deposit\w*|instal\w+"
    r"|contribut\w+|allowances?|liabilit\w+|offset\w*)\b",
    re.IGNORECASE,
)
LOSS_PATTERN = re.compile(r"\b(?:loss|deficit)\b(?!\))", re.IGNORECASE)  # but not the "(loss)" of a label
INFLOW_PATTERN = re.compile(r"\b(?:provided|generated|inflows?)\b(?!\W+(?:by )?\W*used)", re.IGNORECASE)
UNSIGNED_PATTERN = re.compile(
    r"\b(?:difference|gap|apart|distance|absolute|magnitude|area)\b|\|\w\|", re.IGNORECASE
)
STOP_WORDS_PATTERN = re.compile(
    rf"""{FALLS}|{RISES}
    # grammar
    |an?|the|of|in|on|at|to|for|from|by|with|and|or|but|as|its?|their|they|this|that|these|those|which|while
    |whereas|than|then|so|also|only|just|both|each|there|we|our|you|your|he|she|his|her|not|no|into|during|about
    |me|my|please|tell|go|find|found|get|say|says|what|how|much|many|when|where|who|why|versus|vs|against|previously|respectively|meanwhile|however|now|still|again|here
    # verbs that only link a subject to its figure
    |is|are|was|were|be|been|being|ha[sd]|have|having|do|does|did|will|would|could|should|can|shall|must
    |total(?:l?ed|l?ing|s)|reach\w*|stood|stands?|c[ao]mes?|amount\w*|report\w*|record\w*|post(?:ed|s)|show\w*
    |earned|brought|generated|made|held|holds?|went|got|gives?|equals?|compar\w+|remain\w*|end(?:ed|ing|s)?
    # hedges, scales and times
    |around|roughly|approx\w*|nearly|almost|over|under|some|exactly|thousands?|millions?|billions?|trillions?
    |percent|dollars?|usd|eur|gbp|fiscal|fy|years?|prior|previous|earlier|last|ago|period|yoy|change[sd]?
    # words about the source
    |according|pages?|pp|source|see|figures?|values?|answer|results?
    """,
    re.VERBOSE,
)
# A label may have these, and still be wholly named by a sentence that leaves them out. The reverse holds too.
OPTIONAL_WORDS_TEXT = (
    "total net consolidated overall annual company inc group worldwide statement table document "
    "filing note unaudited except data"
)
# These suggest that the writer worked a figure out, or means another time, unless its source has them too.
WORKED_OUT_WORDS_TEXT = (
    "average median combined together difference ratio margin remaining adjusted excluding including without "
    "estimated free working per share cumulative beginning start opening entering monthly daily weekly "
    "implied other rest gross"
)
# These make another measure of the one that they stand before: adjusted profit is not the profit.
OTHER_MEASURE_WORDS_TEXT = "adjusted organic underlying core comparable free accumulated nongaap"
# What tells "Class A" from "Class B", "Store 17" from "Store 18", "6.75% Notes" from others, and dates.
IDENTIFIER_PATTERN = re.compile(
    rf"""\b\d{{4}}-(?P<iso_month>0\d|1[012])\b | \b(?P<month>{MONTH})
    | (?<=[A-Za-z]{{2}}\ )[A-Z]\b(?![.&'’]\w) | \b(?!FY|Q[1-4]\b)[A-Z]+-?\d+\b
    | (?<![\w$€£.,])(?!19\d\d|20\d\d)\d+\b(?![.,]\d|%) | \b\d+\.\d+%(?=\ [A-Za-z])""",
    re.VERBOSE,
)
NUMBERED_PATTERN = re.compile(
    r"\b(year|month|week|day|phase|stage|round|tier|level|grade|option) (\d\d?)\b(?![.,]\d)", re.IGNORECASE
)
# A sentence's first word has a capital letter anyway, so it is a name only if it is a possessive.
NAMED_THING_PATTERN = re.compile(
    r"(?=(?:(?<=[a-z›]\ )|\b(?=\w+['’]s\b)) (?P<name>[A-Z][a-z]+) (?:['’]s)? \ (?P<thing>[a-z]+))", re.VERBOSE
)
RATE_PATTERN = re.compile(
    r"""(?:\b(?:per|an?|each|every)\ |/) (?P<period>hour|day|week|month|year)\b
        (?!\ (?:ago|earlier|before|later))
    | \b(?P<adverb>hourly|daily|weekly|monthly|yearly|annually|per\ annum)\b""",
    re.IGNORECASE | re.VERBOSE,
)
MAX_ASSIGNMENT_CHARS = 80
VARIABLE_PATTERN = re.compile(
    r"\b(?:(?P<name>[A-Za-z]\w*)[*$]*(?:\([\d.]+\))? ?[=≈] ?|(?P<letter>[a-z])[*$]* is \**)[-−]?\Z"
)
OPEN_TUPLE_PATTERN = re.compile(r"\((?P<names>\w+(?:, ?\w+)+)\) ?= ?\((?P<values>[^()]*)\Z")
PERIOD_OF_ADVERB = {"daily": "day", "annually": "year", "per annum": "year"}
YEAR_MENTION_PATTERN = re.compile(
    r"""(?<![\d.,$€£]) (?P<year>19\d\d|20\d\d) (?:[–/-](?P<next>\d\d)(?![\d/-]))? (?![.,]?\d|%)
    | \bFY\ ?['’]?(?P<short>\d\d)\b""",
    re.VERBOSE,
)


def ordered_words(text: str) -> list[str]:
    """The words that carry meaning, each in a form that its plural and its synonyms share."""
    text = re.sub(r"[⁰¹²³⁴-⁹⁽⁾]|['’]s\b|\bmay\b|\\[a-z]+", " ", text)
    text = re.sub(rf"\b{MONTH}", lambda month: month[0][:3], text, flags=re.IGNORECASE)
    text = unicodedata.normalize("NFKC", text).casefold().replace("_", " ")
    for pattern, replacement in PHRASE_PATTERNS.items():
        text = pattern.sub(replacement, text)
    words = []
    for word in re.findall(r"q[1-4]\b|[^\W\d]{2,}", text):
        if not STOP_WORDS_PATTERN.fullmatch(word):
            words.append(stem(SYNONYMS.get(word, word)))
    return words


@lru_cache(maxsize=1024)  # the question and the headings are read again for each figure under them
def words_in(text: str) -> frozenset[str]:
    return frozenset(ordered_words(text))


def stem(word: str) -> str:
    if word in PERIODS:
        return word
    word = re.sub(r"ies$", "y", word)
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)


OPTIONAL_WORDS = words_in(OPTIONAL_WORDS_TEXT) | {"fullyear"}
OTHER_MEASURE_WORDS = words_in(OTHER_MEASURE_WORDS_TEXT)
WORKED_OUT_WORDS = words_in(WORKED_OUT_WORDS_TEXT)


def mentions_change(text: str) -> bool:
    return any(pattern.search(text) for pattern in (CHANGE_PATTERN, RISES_PATTERN, FALLS_PATTERN))


def may_omit_minus(text: str) -> bool:
    """Whether a text has words that let a negative figure be written without its sign."""
    return bool(OUTFLOW_PATTERN.search(text) or UNSIGNED_PATTERN.search(text))


def variable_before(text: str) -> str:
    """The "y" of a text that ends in "y = ", "y(10) = -", "y is " or "(x, y) = (5, "."""
    text = text[-MAX_ASSIGNMENT_CHARS:]
    if match := OPEN_TUPLE_PATTERN.search(text):
        names = re.findall(r"\w+", match["names"])
        position = match["values"].count(",")
        return names[position] if position < len(names) else ""
    match = VARIABLE_PATTERN.search(text)
    return (match["name"] or match["letter"]) if match else ""


def initials_of(label: str) -> str:
    """The "emea" of "Europe, Middle East & Africa", in the form that `words_in` gives it."""
    words = [word for word in re.findall(r"[a-z]+", label.lower()) if word not in ("and", "of", "the")]
    return stem("".join(word[0] for word in words)) if len(words) > 2 else ""


def named_things(text: str) -> frozenset[tuple[str, str]]:
    """Each name with the word after it, such as ("truro", "branch") and ("customer", "liability")."""
    pairs = set()
    for match in NAMED_THING_PATTERN.finditer(text):
        names, things = ordered_words(match["name"]), ordered_words(match["thing"])
        if names and things and names[0] not in OPTIONAL_WORDS | PERIODS:
            pairs.add((names[0], things[0]))
    return frozenset(pairs)


def months_in(words: frozenset[str]) -> list[int]:
    return [number for number, name in enumerate(MONTH_NAMES, 1) if name in words]


def numbered_things(text: str) -> frozenset[tuple[str, str]]:
    """Such as ("week", "12") and ("year", "2")."""
    return frozenset(NUMBERED_PATTERN.findall(text.lower()))


def rate_periods(text: str) -> set[str]:
    """The "month" of "£950 a month" or of "monthly rent"."""
    words = (match["period"] or match["adverb"] for match in RATE_PATTERN.finditer(text.lower()))
    return {PERIOD_OF_ADVERB.get(word, word.removesuffix("ly")) for word in words}


def identifiers_in(text: str) -> frozenset[str]:
    identifiers = set()
    for match in IDENTIFIER_PATTERN.finditer(text):
        if match["iso_month"]:
            identifiers.add(MONTH_NAMES[int(match["iso_month"]) - 1])
        elif match["month"]:
            identifiers.add(match["month"][:3].lower())
        else:
            identifiers.add(match[0].lstrip("0") or "0")
    return frozenset(identifiers)


def years_in(text: str) -> list[int]:
    """The years that a text names, in order. FY23 is 2023, and 2022-23 is both 2022 and 2023."""
    years = []
    for match in YEAR_MENTION_PATTERN.finditer(text):
        year = int(match["year"] or f"20{match['short']}")
        years.append(year)
        if match["next"] and int(match["next"]) == (year + 1) % 100:
            years.append(year + 1)
    return years
