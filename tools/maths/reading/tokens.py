"""Clean text to tokens. This is where xy becomes x y, and where a bar or a % sign gets its meaning."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from lark import Token

from ..limits import DEEPEST_NESTING, TOO_DEEP, Refusal
from .brackets import refuse_possible_function, stands_alone, unknown_function
from .spellings import SPELLINGS, keyword
from .vocabulary import ALIASES, BARE, CONSTANTS, GREEK, INFINITIES, NOT_PRODUCTS, function_named

SIGNS = {
    **dict.fromkeys(("<=", ">=", "==", "!=", "=", "<", ">"), "RELATION"),
    **dict.fromkeys(("!!", "!", "°", "%"), "POSTFIX"),
    **{"//": "_FLOOR", "/": "_OVER", "*": "_TIMES", "@": "_TIMES", "^": "_POWER", "+": "SIGN", "-": "SIGN"},
    **{"(": "_OPEN", ")": "_CLOSE", "[": "_LIST", "]": "_END_LIST", "{": "_BRACE", "}": "_END_BRACE"},
    **{",": "_COMMA", ";": "_COMMA", "&": "_AND", "|": "_BAR", "√": "_ROOT", "_": "_BASE"},
}
JOINING_WORDS = {"mod": "MOD", "modulo": "_MODULO", "of": "_TIMES", "and": "_AND", "or": "_OR"}
ENDS_A_VALUE = ("NUMBER", "NAME", "CONSTANT", "POSTFIX", "_CLOSE", "_END_LIST", "_END_BRACE", "_END_BAR")
PIECE = re.compile(
    r"""(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)
      | Symbol\(['"](?P<symbol>[A-Za-z]\w{0,30})['"]\)
      | (?P<word>(?i:log)(?=_)|[A-Za-z][A-Za-z0-9_]*'*)
      | (?P<sign><=|>=|==|!=|!!|//|\S)""",
    re.VERBOSE | re.ASCII,
)
GREEK_NAMES = GREEK | {name.title() for name in GREEK} | {"lamda"}
LONG_PARTS = sorted(BARE | {name for name in GREEK if len(name) > 2} | {"pi"}, key=len, reverse=True)
PART = re.compile(rf"(?i:{'|'.join(LONG_PARTS)})|[A-Za-z]|\d+")
PLACE = re.compile(r"\( ?([A-Za-z]_?\d?|(?:[-\d./*{} ]|pi)+) ?\)")  # y(0) is a value of y, y(1 - y) a product
MOST_LETTERS = 3


def tokens(text: str, declared: Collection[str], unknowns: Collection[str] = ()) -> list[Token]:
    """`declared` names are variables whatever else they could be. `unknowns` are the functions of an ODE."""
    found: list[Token] = []
    opened: list[str] = []
    callers: list[str] = []  # the token before each open bracket
    for piece in PIECE.finditer(text):
        before, after = text[: piece.start()], text[piece.end() :]
        if piece["number"]:
            new = [("NUMBER", piece[0])]
        elif piece["symbol"]:
            new = [("NAME", piece["symbol"])]
        elif callers and re.match(r" ?=(?!=)", after) and (name := keyword(callers[-1], piece[0])):
            new = [("NAME", name + "=")]
        elif piece["word"]:
            new = list(words(piece[0], before, after, declared, unknowns))
        else:
            follows_value = bool(found) and found[-1].type in ENDS_A_VALUE
            new = [(sign(piece[0], before, after, follows_value, opened), piece[0])]
        found += [Token(kind, value, piece.start()) for kind, value in new]
        if found[-1].type in ("_OPEN", "_LIST", "_BRACE", "_BAR"):
            opened.append(piece[0])
            callers.append(found[-2] if found[1:] and found[-2].type == "FUNCTION" else "")
        elif found[-1].type in ("_CLOSE", "_END_LIST", "_END_BRACE", "_END_BAR"):
            del opened[-1:], callers[-1:]
        if len(opened) > DEEPEST_NESTING:
            raise Refusal(TOO_DEEP)
    if opened:
        raise Refusal(f"A {opened[-1]} is never closed. Close it.")
    return found


def sign(text: str, before: str, after: str, follows_value: bool, opened: list[str]) -> str:
    if text == "|" and follows_value and opened[-1:] == ["|"]:
        return "_END_BAR"
    if text == "|" and re.search(r"[<>=][^()]*\)+ $", before) and after.startswith(" ("):
        return "_OR"
    if text == "%" and re.match(r" ?(?!of\b)[\w.(]", after):
        if after[0] == " " and before[-1:] != " ":
            raise Refusal(
                "That % is ambiguous. Write 15% * 80 for a percentage, or 15 mod 4 for a remainder."
            )
        return "MOD"
    if text == "%" and before.endswith(" ") and re.match(r" -\d", after):
        return "MOD"
    if text == "!=" and before[-1:].strip():
        raise Refusal("That != is ambiguous. Write n! = 6 for a factorial, or x != 6 for not equal.")
    if text == "±":
        raise Refusal("Work out ± as two problems, one with + and one with -.")
    if text == "'":
        raise Refusal("Quotes cannot be read. A prime belongs in the ode operation, and a transpose is ^T.")
    if text == ":":
        raise Refusal("A colon cannot be read. Write a ratio as 3/4, and use the date_time tool for times.")
    if text not in SIGNS:
        raise Refusal(f"The character {text!r} cannot be read. Write plain maths, such as 2*x^2 + sqrt(3)/4.")
    return SIGNS[text]


def words(
    word: str, before: str, after: str, declared: Collection[str], unknowns: Collection[str]
) -> Iterator[tuple[str, str]]:
    is_called = after.lstrip().startswith(("(", "["))
    stem = word.rstrip("'")
    if stem in unknowns:
        place = PLACE.match(after)
        is_term = is_called and "'" not in before + word + after  # of a sequence, as in a(n - 1)
        yield "UNKNOWN" if is_term or (place and place[1] not in unknowns) else "NAME", word
    elif word in declared and not (is_called and word in SPELLINGS):
        if not re.match(r" ?\([-\d.]+\)|\([^()]*[\w)] ?[+-]", after):
            refuse_possible_function(word, before, after)
        yield "NAME", word
    elif is_called and word in ("Phi", "delta") and not stands_alone(word, before + after):
        yield "FUNCTION", "normal_cdf" if word == "Phi" else "DiracDelta"
    elif word.lower() in JOINING_WORDS and before.rstrip()[-1:] not in ("", *"(,+-*/^="):
        yield JOINING_WORDS[word.lower()], word
    elif word in ("C", "P") and re.match(r"\([^()]*,", after):
        yield "FUNCTION", "binomial" if word == "C" else "perm"
    elif word == "N" and re.search(r"\b(?![eE]\b)[A-Za-z]\b", after):
        refuse_possible_function(word, before, after)
        yield "NAME", word  # N(1 - p) is a product, and N(pi) is SymPy's way to ask for a decimal
    elif (is_called and function_named(word) and not is_short_product(word, after)) or word.lower() in BARE:
        yield "FUNCTION", ALIASES[word.lower()]
    elif word.lower() in INFINITIES:
        yield "CONSTANT", "oo"
    elif word in CONSTANTS:
        refuse_possible_function(word, before, after)
        yield "CONSTANT", CONSTANTS[word]
    elif word == "j" and before[-1:].isdigit():
        yield "CONSTANT", "I"
    elif is_name(word):
        refuse_possible_function(word, before, after)
        yield "NAME", word
    else:
        parts = split(word, is_called, declared, unknowns)
        ends_in_call = parts[-1].lower() in BARE or parts[-1].rstrip("'") in unknowns or parts[-1].isdigit()
        if not ends_in_call:
            refuse_possible_function(word, before, after, is_word=True)
        for index, part in enumerate(parts):
            if part.isdigit():
                yield "NUMBER", part
            elif index == len(parts) - 1 and ends_in_call:
                yield from words(part, "'" * ("'" in before), after, declared, unknowns)
            else:
                yield from words(part, "", "", declared, unknowns)


def is_short_product(word: str, after: str) -> bool:
    """PV(1 + r)^n is not a call of pv."""
    return len(word) == 2 and word.lower() in SPELLINGS and "," not in after


def is_name(word: str) -> bool:
    """A letter or a Greek letter, perhaps with a subscript: x, x1, v_0, omega_max."""
    match = re.fullmatch(r"([A-Za-z]+?)(?:\d+|_[A-Za-z0-9]{1,8})?", word)
    return bool(match and (len(match[1]) == 1 or match[1] in GREEK_NAMES))


def split(word: str, is_called: bool, declared: Collection[str], unknowns: Collection[str]) -> list[str]:
    """Read a word as a product, such as 2pir or xsinx, but only where that is the likely meaning."""
    stem = word.rstrip("'")
    body, subscript = re.findall(r"^(.*?)(_\w{1,2})?$", stem)[0]
    parts: list[str] = PART.findall(body)
    if stem != word and len(stem) < 3 and parts[-1] not in unknowns:
        raise Refusal(f"A prime, as in {word}, belongs in the ode operation. Or use differentiate.")
    runs = "".join(part if len(part) == 1 and part.isalpha() else " " for part in parts).split()
    has_long_part = any(len(part) > 1 for part in parts)
    is_english = word in NOT_PRODUCTS or re.fullmatch("[A-Z]?[a-z]?(?<=.)[aeiou][a-z]", word)
    is_product = (
        len(parts) > 1
        and "".join(parts) == body
        and not (
            is_called
            and len(word) > 2
            and has_long_part
            and parts[-1].lower() not in BARE
            and "pi" not in parts
        )
        and (not is_english or has_long_part or any(part in declared for part in parts))
        and all(len(set(run)) == len(run) <= MOST_LETTERS - (has_long_part or is_called) for run in runs)
        and all(first.lower() in BARE for first, then in pairwise(parts) if then.isdigit())
        and not (has_long_part and len(parts[0]) == len(parts[-1]) == 1 and len(runs[0] + runs[-1]) > 2)
    )
    if is_product:
        return [*parts[:-1], parts[-1] + subscript + word[len(stem) :]]
    if is_called:
        raise Refusal(unknown_function(word))
    if function_named(word) and word.lower() not in SPELLINGS and word != "min":
        raise Refusal(f"Write {word} with brackets, such as {word}(5).")
    raise Refusal(
        f"The word {word[:40]!r} is not maths that can be read. Put a number in its place, leave out units "
        "or use the units operation, and write variables as single letters with * between them."
    )
