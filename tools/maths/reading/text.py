"""Text as people and models write it, rewritten in the plain ASCII that the grammar reads."""

import re
import unicodedata

from ..limits import Refusal
from .calls import from_calls
from .latex import from_latex
from .matrices import from_matlab
from .phrases import from_phrases
from .vocabulary import GREEK, takes_several

SIGNS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙•∗✕✖", "*"),
        **dict.fromkeys("÷∕⁄", "/"),
        **dict.fromkeys("′’", "'"),
        **dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff`", ""),
        **{"″": "''", "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "∞": " oo ", "º": "°", "˚": "°"},
        **{"∛": " cbrt ", "⌊": " floor(", "⌋": ")", "⌈": " ceil(", "⌉": ")", "∂": "d", "Σ": "∑", "ˆ": "^"},
    }
)
SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "bn": 9}
SCALES |= {"trillion": 12, "quadrillion": 15}
SHORT_SCALES = {"k": "thousand", "m": "million", "b": "billion", "t": "trillion"}
CURRENCY = "[$€£¥₹₩₽]"
NUMBER = r"(?:\d+\.?\d*|\.\d+)"
GROUPED = re.compile(r"(?<![\w.])(?<![\w.],)[1-9](?:\d{0,2}(?:,\d{3})+|\d?(?:,\d\d)+,\d{3})(?!,?\d)")


def clean(text: str) -> str:
    text = from_latex(from_unicode(text))
    if "≡" in text and "mod" not in text:
        raise Refusal("Give the modulus of the congruence, as in 3x ≡ 4 (mod 7). For an equation, write =.")
    text = from_calls(text).replace("**", "^").replace("≡", "=")
    text = re.sub(r"^\s*(?:=|print(?=\()|\"([^\"]*)\"\s*$)", r"\1", text)
    text = re.sub(r"(?<=[A-Za-z])_\{\s*(\w+)\s*\}", r"_\1", text)
    text = re.sub(r"(?<=[\w)])\s*\n\s*(?=[\w(].*[=<>])", "; ", text.strip())  # an equation a line
    text = " ".join(plain_numbers(text).split())
    text = re.sub(r"(?:\s*=\s*\??|\s*[?;]|(?<!\.)\.)$", "", text)
    return from_phrases(from_matlab(text))


def from_unicode(text: str) -> str:
    if re.search(r"(?<![\])])[\])] ?× ?[\[(][^\[\]()]*,[^\[\]()]*,", text):
        raise Refusal("For a cross product, write cross([1, 2, 3], [4, 5, 6]).")
    text = text.translate(SIGNS).replace("∜", "⁴√").replace("ᵀ", "^T").replace("χ²", "chi2")
    text = re.sub("[₀-₉]*[ₙₖ][₊₋][₀-₉]+", lambda run: f"_{{{compatible(run[0])}}}", text)
    text = re.sub(
        r"(?<![\w)])([²³⁴-⁹])√([\w.]+|\([^()]*\))", lambda m: f"root({m[2]}, {compatible(m[1])})", text
    )
    text = re.sub(r"(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d))", "", text)
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱˣʸᵗᵏ]+", lambda run: f"^({compatible(run[0])})", text)
    text = re.sub("[₀-₉ₙ]+", lambda run: f"_{compatible(run[0])} ", text)
    text = re.sub(r"(\d+) ?([¼-¾⅐-⅞])", lambda mixed: f"{{{mixed[1]}+{compatible(mixed[2])}}}", text)
    text = re.sub("[¼-¾⅐-⅞]", lambda fraction: f"{{{compatible(fraction[0])}}}", text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), compatible(text))
    return re.sub(r"([Α-ω])(?=([_\d])?)", greek, text)


def compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(SIGNS)


def greek(match: re.Match[str]) -> str:
    *_, case, _, name = unicodedata.name(match[1], "? ? ?").lower().replace("lamda", "lambda").split()
    if name not in GREEK:
        return match[1]
    return f" {name.title() if case == 'capital' else name}{'' if match[2] and name != 'pi' else ' '}"


def plain_numbers(text: str) -> str:
    text = re.sub(r"^\$+([^$]*)\$+$", r"\1", text)
    text = GROUPED.sub(lambda number: without_separators(number, text), text)
    text = re.sub(r"(?<![\w.^])\d{1,3}(?:(?: \d{3}){2,}| 0\d\d)(?!\d)", lambda n: n[0].replace(" ", ""), text)
    text = re.sub(r"(?<![\w.])\d+(?:_\d{3})+", lambda number: number[0].replace("_", ""), text)
    text = re.sub(r"\b0(?:x[\da-fA-F]+|b[01]+)\b", lambda number: str(int(number[0], 0)), text)
    # Only a currency sign shows that the k of 50k is not a variable.
    short = rf"{CURRENCY}\s*({NUMBER})([kmbt])\b"
    text = re.sub(short, lambda m: f"{m[1]} {SHORT_SCALES[m[2].lower()]}", text, flags=re.IGNORECASE)
    if len(set(re.findall(CURRENCY, text))) > 1:
        raise Refusal("The amounts are in different currencies. Convert them to one, with a rate.")
    text = re.sub(
        rf"(?:\bUS)?{CURRENCY}|\bRs\.?(?= ?\d)|\b(?:USD|EUR|GBP|INR|dollars|euros|rupees)\b", "", text
    )
    scaled = rf"({NUMBER})((?:\s*(?:{'|'.join(SCALES)})s?\b)+)"
    return re.sub(scaled, with_scale, text, flags=re.IGNORECASE)


def with_scale(match: re.Match[str]) -> str:
    return f"{match[1]}e{sum(SCALES[word.removesuffix('s')] for word in match[2].lower().split())}"


def without_separators(number: re.Match[str], text: str) -> str:
    """In gcd(120,450) and [1,200] the comma separates items, unless something shows that it does not."""
    opened = []
    for bracket in re.finditer(r"(\w*)\(|[\[{]|([)\]}])", text[: number.start()]):
        if not bracket[2]:
            opened.append(bracket)
        elif opened:
            opened.pop()
    if opened and (opened[-1][0] == "[" or takes_several(opened[-1][1] or "")):
        items = re.split(r"[)\]]", text[opened[-1].end() :])[0]
        if ", " not in items and not re.search(r",0\d\d", number[0]):
            return number[0]
    return number[0].replace(",", "")
