"""Decides what a comma between two digits means: thousands in 1,234, but two items in gcd(120,450).

The text is looked at one pair of brackets at a time, and all the commas of a pair get the same reading.
For a number that looks as if it has thousands commas, the first of these rules that applies decides:

1. Outside brackets, or in brackets that hold one value, the commas mark thousands: sqrt(1,200).
2. They also do if splitting a number would make no sense: [1,050, 2,500] and [$1,200, $1,500].
3. If only one reading gives a function a valid number of arguments, that one is used: round(1,234.5, 2).
4. In a list that is written with no spaces, every comma separates items: [1,200] and gcd(120,450).
5. Anything else is refused: [95,100, 87,102] may be two numbers or four.

A list may also mix both kinds of comma. The items of a list tend to be of like size, so it is refused if
joining some of them gives items that are about as alike: sum(950,1,200) is, and mean([85,90,100]) is not.
"""

import re
from decimal import Decimal

from ...workers import Refusal
from .brackets import BracketGroup, list_groups
from .vocabulary import CURRENCY_SIGN, MAX_ARGUMENTS, OPERATIONS, get_argument_counts

THOUSANDS_NUMBER_PATTERN = re.compile(
    r"""
    (?<![\w.]) (?<![\w.],)                  # not the rest of a name, a decimal or a run such as 1,2,300
    [1-9] (?: \d{0,2} (?:,\d{3})+           # 1,234,567
            | \d? (?:,\d\d)+ ,\d{3} )       # 12,34,567, as in India
    (?!,?\d)                                # no more digits follow, as they do in 1,2345 and 1,200,3
    """,
    re.VERBOSE,
)
# The ways in which items of a list might join into numbers with thousands commas. Each is tried on the whole
# list. The shorter first group is for 700,12,500, where the 12 is likelier to start a number than the 700 is.
JOINING_PATTERNS = [
    re.compile(rf"(?<![\w.])[1-9]{rest}(?!\d)")
    for rest in (
        r"\d?,\d{3}",  # 12,500
        r"\d{0,2},\d{3}",  # 125,500
        r"\d?(?:,\d{3}){1,2}",  # 12,500,300
        r"\d{0,2}(?:,\d{3}){1,2}",  # 125,500,300
        r"\d{0,2}(?:,\d{3}){1,3}",  # 125,500,300,400
        r"\d?(?:,\d\d)?,\d{3}",  # 1,25,500, as in India
    )
]
# Joined items are ruled out only if their sizes vary this many times more than those of the separate items.
CLEARLY_LESS_ALIKE = 10
# The end of sum(k^2,k,1,100) or the whole of (x,1,100): a variable and its two bounds
BOUNDS_PATTERN = re.compile(r"(?:^|,) ?[^\W\d]\w*,[^,]+,[^,]+$")
# From the third argument on, these take sums of money, of which the last is optional.
LOAN_FUNCTIONS = ("pmt", "ipmt", "ppmt", "fv", "pv", "nper", "rate")
# A whole item such as 1,5, which is 1.5 in much of the world
DECIMAL_COMMA_PATTERN = re.compile(r"(?:^|;|,\s)\s*-?(?P<number>\d+,\d+)%?\s*(?=$|;|,\s)")
# The name at the end of the text before a bracket, and any spaces after it
FUNCTION_NAME_PATTERN = re.compile(r"(?<![A-Za-z_])(?P<name>[A-Za-z]\w*)(?P<space> *)$")
# With a space before the bracket, these are words or variables and not calls: 5000 mod (1,200).
NOT_CALLED_ACROSS_SPACE = ("mod", "and", "or", "C", "P", "N", *OPERATIONS)
ANY_NUMBER_OF_ITEMS = (1, MAX_ARGUMENTS)  # the fewest and the most


def remove_thousands_commas(text: str) -> str:
    """Return the text without the commas that mark thousands. Refuse a comma that is ambiguous."""
    if not re.search(r"\d,\d", text):
        return text
    thousands_commas: set[int] = set()  # indexes in `text`
    for group in list_groups(text):
        # The outline hides nested brackets, so each number is found only in the brackets nearest to it.
        numbers = list(THOUSANDS_NUMBER_PATTERN.finditer(group.outline))
        if numbers and commas_mark_thousands(numbers, group, text):
            for number in numbers:
                indexes = range(group.start + number.start(), group.start + number.end())
                thousands_commas.update(index for index in indexes if text[index] == ",")
            refuse_list_of_one_number(group, text)
        else:
            refuse_items_that_may_join(group, text)
            refuse_amounts_that_may_join(group, text)
        refuse_decimal_commas(group, text)
    return "".join(character for index, character in enumerate(text) if index not in thousands_commas)


def commas_mark_thousands(numbers: list[re.Match[str]], group: BracketGroup, text: str) -> bool:
    """Apply the rules at the top of this file to the numbers in one pair of brackets."""
    allowed_counts = allowed_item_counts(group, text)
    if allowed_counts is None:  # rule 1
        return True
    if any(is_surely_one_number(number) for number in numbers):  # rule 2
        return True

    fewest, most = allowed_counts
    count_if_separators = 1 + group.outline.count(",") + group.outline.count(";")
    count_if_thousands = count_if_separators - sum(number[0].count(",") for number in numbers)
    separators_fit = fewest <= count_if_separators <= most
    thousands_fit = fewest <= count_if_thousands <= most
    if thousands_fit != separators_fit:  # rule 3
        return thousands_fit

    is_list_or_call = group.opening == "[" or find_called_name(group, text) is not None
    has_no_item_limit = most == MAX_ARGUMENTS
    if is_list_or_call and has_no_item_limit and not uses_spaces_or_semicolons(group):  # rule 4
        return False

    raise ambiguous_comma_refusal(numbers[0][0])


def takes_any_number_of_items(group: BracketGroup, text: str) -> bool:
    allowed_counts = allowed_item_counts(group, text)
    return allowed_counts is not None and allowed_counts[1] == MAX_ARGUMENTS


def refuse_list_of_one_number(group: BracketGroup, text: str) -> None:
    """Refuse sum(500,250,000). Few lists have one item, so it may well be 500 and 250,000."""
    written = group.outline.strip()
    is_one_number = re.fullmatch(r"\W?[\d,.]+", written)
    may_be_two_numbers = written.count(",") > 1 and re.search(r",[1-9]", written)
    if is_one_number and may_be_two_numbers and takes_any_number_of_items(group, text):
        raise ambiguous_comma_refusal(written)


def refuse_items_that_may_join(group: BracketGroup, text: str) -> None:
    """Refuse sum(950,1,200), which may hold three numbers or two."""
    if not re.search(r"\d,\d{3}", group.outline) or not takes_any_number_of_items(group, text):
        return
    if BOUNDS_PATTERN.search(group.outline) and find_called_name(group, text) not in ("max", "min"):
        return
    rows = list_rows(group, text)
    for pattern in JOINING_PATTERNS:
        joined_number = pattern.search(group.outline)
        joined_rows = [pattern.sub(lambda number: number[0].replace(",", ""), row) for row in rows]
        lengths = {row.count(",") + 1 for row in joined_rows}
        is_list_or_matrix = len(lengths) == 1 and lengths != {1}
        is_about_as_alike = size_ratio(joined_rows) < CLEARLY_LESS_ALIKE * size_ratio(rows)
        if joined_number and is_list_or_matrix and is_about_as_alike:
            raise ambiguous_comma_refusal(joined_number[0])


def list_rows(group: BracketGroup, text: str) -> list[str]:
    """Return every row of the matrix that the group is, or is a row of. A plain list is one row."""
    parent = group.parent
    if group.opening == "[" and parent and parent.opening == "[":
        inside_parent = text[parent.start : parent.start + len(parent.outline)]
        return re.findall(r"\[([^][]*)\]", inside_parent) or [group.outline]
    return group.outline.split(";")


def size_ratio(rows: list[str]) -> Decimal:
    """Return the largest number in the rows divided by the smallest. Those below 1 count as 1."""
    sizes = [max(Decimal(number), Decimal(1)) for number in re.findall(r"\d*\.?\d+", " ".join(rows))]
    return max(sizes, default=Decimal(1)) / min(sizes, default=Decimal(1))


def refuse_amounts_that_may_join(group: BracketGroup, text: str) -> None:
    """Refuse pmt(0.005,360,250,500), which may be a loan of 250,500, or one of 250 with 500 left to pay."""
    name = find_called_name(group, text)
    if name and name.lower() in LOAN_FUNCTIONS:
        amounts = ",".join(group.outline.split(",")[2:])
        if number := re.search(r"(?<![\w.])[1-9]\d{0,2},[1-9]\d\d(?!\d)", amounts):
            raise ambiguous_comma_refusal(number[0])


def ambiguous_comma_refusal(written: str) -> Refusal:
    return Refusal(
        f"The comma in {written} is ambiguous: it may mark thousands or separate two values. "
        f"Write {written.replace(',', '')} for one number, or {written.replace(',', ', ')} with a space "
        "after every comma."
    )


def allowed_item_counts(group: BracketGroup, text: str) -> tuple[int, int] | None:
    """Return the fewest and the most items that a bracket can hold, or None if it holds just one value."""
    if group.parent is None:  # the whole text, outside any brackets
        return None
    if group.opening == "[":
        return ANY_NUMBER_OF_ITEMS
    if name := find_called_name(group, text):
        counts = get_argument_counts(name)
        return None if counts == (1, 1) else counts
    has_other_commas = "," in THOUSANDS_NUMBER_PATTERN.sub("", group.outline)
    if has_other_commas:  # a tuple or a set
        return ANY_NUMBER_OF_ITEMS
    # A single number in a list needs no brackets, so the (1,200) of [(1,200), (3,400)] may be a pair.
    if is_bracketed_number_in_list(group, text) and allowed_item_counts(group.parent, text):
        return ANY_NUMBER_OF_ITEMS
    return None


def find_called_name(group: BracketGroup, text: str) -> str | None:
    """Return the name of the known function whose arguments the group holds, if there is one."""
    if group.opening != "(":
        return None
    match = FUNCTION_NAME_PATTERN.search(text[: group.start - 1])
    if not match or (match["space"] and match["name"] in NOT_CALLED_ACROSS_SPACE):
        return None
    return match["name"] if get_argument_counts(match["name"]) else None


def is_bracketed_number_in_list(group: BracketGroup, text: str) -> bool:
    """Whether the bracket holds only digits and commas, and is a whole item of the bracket around it."""
    before = text[: group.start - 1].rstrip()
    after = text[group.start + len(group.outline) + 1 :].lstrip()
    is_whole_item = before.endswith(("(", "[", ",")) and after.startswith((")", "]", ","))
    return is_whole_item and bool(re.fullmatch(r"-?[\d.,]+", group.outline))


def is_surely_one_number(number: re.Match[str]) -> bool:
    """Whether the number would make no sense as several items: 1,050, $1,200 and x = 1,200 would not."""
    before = number.string[: number.start()]
    after = number.string[number.end() :]
    has_leading_zero = ",0" in number[0]
    is_money = bool(re.search(rf"{CURRENCY_SIGN} ?-?$", before))
    follows_relation_sign = bool(re.search(r"[=<>][^,;]*$", before))
    # In x = 1,200y = 3 the comma may separate two equations.
    precedes_relation_sign = bool(re.match(r"[^,;]*[=<>]", after))
    return has_leading_zero or is_money or (follows_relation_sign and not precedes_relation_sign)


def uses_spaces_or_semicolons(group: BracketGroup) -> bool:
    """Whether items may be separated by ", " or ";". If so, a comma with no space may be inside a number."""
    if group.opening == "[":  # semicolons end the rows of a matrix, as in [1,200; 3,400]
        return any(re.search(r"\s", row.strip()) for row in group.outline.split(";"))
    return bool(re.search(r"[\s;]", group.outline.strip()))


def refuse_decimal_commas(group: BracketGroup, text: str) -> None:
    """Refuse mean([1,5, 2,5]) and max(1,5; 2,5), which may hold two decimals or four whole numbers."""
    is_list_of_whole_numbers = not re.search(r"[A-Za-z.]", group.outline)
    if not is_list_of_whole_numbers or not uses_spaces_or_semicolons(group):
        return
    name = find_called_name(group, text)
    takes_data = name is not None and get_argument_counts(name) == ANY_NUMBER_OF_ITEMS
    if group.opening != "[" and not takes_data:
        return
    for item in DECIMAL_COMMA_PATTERN.finditer(group.outline):
        written = item["number"]
        if not THOUSANDS_NUMBER_PATTERN.fullmatch(written):
            raise Refusal(
                f"The comma in {written} is ambiguous: it may be a decimal comma or separate two values. "
                f"Write {written.replace(',', '.')} for one number, or {written.replace(',', ', ')} with a "
                "space after every comma."
            )
