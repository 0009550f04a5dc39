"""A result as exact text, as a decimal and as LaTeX."""

from typing import Any

import mpmath as mp
import sympy as sp
from sympy.printing.str import StrPrinter

from .answers import Answer
from .clock import attempt
from .limits import LONGEST_RESULT, MOST_DIGITS, MOST_DIGITS_SHOWN, TOO_LARGE, Refusal
from .reading.building import Expr, digits
from .reading.tree import latex_name

DIGITS = 15
LONGEST_FRACTION = 100
ROUNDED = f"The result is rounded to {DIGITS} significant digits."
SYMPY_NAMES = frozenset(sp.__all__) | {"lambda"}


class Text(StrPrinter):
    def _print_Symbol(self, symbol: Expr) -> str:
        """In SymPy's syntax a plain I is the imaginary unit, and N and gamma are functions."""
        return f"Symbol({symbol.name!r})" if symbol.name in SYMPY_NAMES else str(symbol.name)

    def _print_Float(self, value: Expr) -> str:
        return decimal_text(value)

    def _print_MatrixBase(self, matrix: Expr) -> str:
        return f"Matrix({self._print(matrix.tolist())})"


def as_fields(answer: Answer) -> dict[str, Any]:
    is_list = isinstance(answer.value, list)
    exact = answer.value if is_list else [answer.value]
    shown = [shortened(value) for value in exact]
    texts = [answer.text] if answer.text else [Text().doprint(value) for value in shown]
    if (length := sum(map(len, texts))) > LONGEST_RESULT:
        raise Refusal(
            f"The result has {length:,} characters, over the limit of {LONGEST_RESULT:,}. Ask for less."
        )
    decimals = attempt(2, lambda: [decimal(value) for value in exact]) or [None]
    notes = [*answer.notes, *([ROUNDED] if any(value.has(sp.Float) for value in shown) else [])]
    if len(exact) == 1 and isinstance(exact[0], sp.Integer) and shown != exact:
        notes.append(f"The exact value has {int(sp.integer_log(abs(exact[0]), 10)[0]) + 1:,} digits.")
    typeset = [latex(value) for value in shown] if not answer.latex else []
    if answer.names:
        texts = [f"{name} = {text}" for name, text in zip(answer.names, texts, strict=True)]
        typeset = [f"{latex_name(name)} = {text}" for name, text in zip(answer.names, typeset, strict=True)]
        decimals = [text and f"{name} = {text}" for name, text in zip(answer.names, decimals, strict=False)]
    return {
        "result": texts if is_list else texts[0],
        "decimal": None if None in decimals else decimals if is_list else decimals[0],
        "latex": answer.latex or r",\quad ".join(typeset) or r"\varnothing",
        "check": answer.verdict.check,
        "method": answer.verdict.method,
        "note": " ".join(dict.fromkeys(notes)),
    }


def latex(value: Expr) -> str:
    rounded = {number: sp.Float(number, DIGITS) for number in value.atoms(sp.Float)}
    return str(sp.latex(value.xreplace(rounded), ln_notation=True, inv_trig_style="full"))


def shortened(value: Expr) -> Expr:
    """Nobody wants years of compound interest as an exact fraction, and a model pays for each digit."""
    is_fraction = isinstance(value, sp.Expr) and value.is_number and not value.is_Integer
    if digits(value) <= (LONGEST_FRACTION if is_fraction else MOST_DIGITS_SHOWN):
        return value
    if isinstance(value, sp.Expr) and value.is_number:
        return value.evalf(DIGITS + 5)
    long = (part for part in value.atoms(sp.Rational) if digits(part) > MOST_DIGITS_SHOWN)
    return value.xreplace({part: part.evalf(DIGITS + 5) for part in long})


def decimal(value: Expr) -> str | None:
    if isinstance(value, sp.Tuple):
        parts = [decimal(part) for part in value]
        return None if None in parts else f"({', '.join(map(str, parts))})"
    if value.is_Matrix and not all(cell.is_Integer or cell.is_Float for cell in value):
        rows = [decimal(sp.Tuple(*cells)) for cells in value.tolist()]
        return None if None in rows else f"[{', '.join(f'[{row[1:-1]}]' for row in rows if row)}]"
    if not isinstance(value, sp.Expr) or value.is_Matrix or not value.is_number or value.is_infinite:
        return None
    if value.is_Integer and digits(value) < 22:
        return str(value)
    # A part with no digit of precision is what is left of an exact zero.
    halves: list[Expr] = list(value.evalf(DIGITS + 5).as_real_imag())
    real, imaginary = (
        part if part.is_Float and part._prec > 1 else sp.S.Zero if part.is_Number else None for part in halves
    )
    if real is None or imaginary is None:
        return None
    if not imaginary:
        return decimal_text(real).removesuffix(".0")
    return str(Text().doprint(real + imaginary * sp.I))


def decimal_text(value: Expr) -> str:
    number = mp.make_mpf(value._mpf_) if value else mp.mpf(0)
    if number and abs(mp.mag(number)) * 0.30103 > MOST_DIGITS:
        raise Refusal(TOO_LARGE)
    return str(mp.nstr(number, DIGITS, min_fixed=-7, max_fixed=DIGITS + 1))
