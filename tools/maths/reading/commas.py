"""Decides what a comma between two digits means: thousands in 1,234, but two items in gcd(120,450).

The question arises only inside a bracket that holds items. There a comma is ambiguous unless something
shows its meaning, and [95,100, 87,102], which may be two numbers or four, is refused.
"""

import re

from ...workers import Refusal
from .brackets import BracketGroup, list_groups
from .vocabulary import CURRENCY_SIGN, MAX_ARGUMENTS, OPERATIONS, get_argument_counts

GROUPED_NUMBER_PATTERN = re.compile(
    r"""
    (?<![\w.]) (?<![\w.],)
    [1-9] (?: \d{0,2} (?:,\d{3})+           # 1,234,567
            | \d? (?:,\d\d)+ ,\d{3} )       # 12,34,567, as in India
    (?!,?\d)
    """,
    re.VERBOSE,
)
# A whole item such as 1,5, which is 1.5 in much of the world
DECIMAL_COMMA_PATTERN = re.compile(r"(?:^|;|,\s)\s*-?(?P<number>\d+,\d+)%?\s*(?=$|;|,\s)")
FUNCTION_NAME_PATTERN = re.compile(r"(?<![A-Za-z_])(?P<name>[A-Za-z]\w*)(?P<space> *)$")
# With a space before the bracket, these are words or variables and not calls: 5000 mod (1,200).
NOT_CALLED_ACROSS_SPACE = ("mod", "and", "or", "C", "P", "N", *OPERATIONS)
ANY_NUMBER_OF_ITEMS = (1, MAX_ARGUMENTS)


def remove_thousands_commas(text: str) -> str:
    """Return the text without the commas that mark thousands. Refuse a comma that is ambiguous."""
    if not re.search(r"\d,\d", text):
        return text
    characters = list(text)
    for group in list_groups(text):
        numbers = list(GROUPED_NUMBER_PATTERN.finditer(group.outline))
        if numbers and are_thousands(numbers, group, text):
            for number in numbers:
                for index in range(group.start + number.start(), group.start + number.end()):
                    characters[index] = characters[index].replace(",", "")
        refuse_decimal_commas(group, text)
    return "".join(characters)


def are_thousands(numbers: list[re.Match[str]], group: BracketGroup, text: str) -> bool:
    """Whether the commas of these numbers mark thousands. One group is taken to be written in one style."""
    item_counts = get_item_counts(group, text)
    if item_counts is None or any(map(is_surely_one_number, numbers)):
        return True

    fewest, most = item_counts
    count_if_separators = 1 + group.outline.count(",") + group.outline.count(";")
    count_if_thousands = count_if_separators - sum(number[0].count(",") for number in numbers)
    separators_fit = fewest <= count_if_separators <= most
    thousands_fit = fewest <= count_if_thousands <= most
    if thousands_fit != separators_fit:  # round(1,234.567, 2) and binomial_pdf(5,100, 0.5)
        return thousands_fit
    is_list = group.opening == "[" or find_called_name(group, text)
    if is_list and most == MAX_ARGUMENTS and not has_spaces(group):  # [1,200] and gcd(120,450)
        return False

    written = numbers[0][0]
    raise Refusal(
        f"The comma in {written} is ambiguous: it may mark thousands or separate two values. "
        f"Write {written.replace(',', '')} for one number, or {written.replace(',', ', ')} with a space "
        "after every comma."
    )


def get_item_counts(group: BracketGroup, text: str) -> tuple[int, int] | None:
    """Return the fewest and the most items that a bracket can hold, or None if it holds just one value."""
    if group.parent is None:
        return None
    if group.opening == "[":
        return ANY_NUMBER_OF_ITEMS
    if name := find_called_name(group, text):
        counts = get_argument_counts(name)
        return None if counts == (1, 1) else counts
    has_other_commas = "," in GROUPED_NUMBER_PATTERN.sub("", group.outline)
    if has_other_commas:  # a tuple or a set
        return ANY_NUMBER_OF_ITEMS
    # Nobody brackets a lone number in a list, so the (1,200) of [(1,200), (3,400)] may be a pair.
    if is_lone_number_in_item(group, text) and get_item_counts(group.parent, text):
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


def is_lone_number_in_item(group: BracketGroup, text: str) -> bool:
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
    # In x = 1,200y = 3 the comma may separate two equations.
    ends_relation = bool(re.search(r"[=<>][^,;]*$", before)) and not re.match(r"[^,;]*[=<>]", after)
    return has_leading_zero or is_money or ends_relation


def has_spaces(group: BracketGroup) -> bool:
    """Whether the writer uses spaces or semicolons here, so that a bare comma may be no separator."""
    if group.opening == "[":  # semicolons end the rows of a matrix, as in [1,200; 3,400]
        return any(re.search(r"\s", row.strip()) for row in group.outline.split(";"))
    return bool(re.search(r"[\s;]", group.outline.strip()))


def refuse_decimal_commas(group: BracketGroup, text: str) -> None:
    """Refuse mean([1,5, 2,5]) and max(1,5; 2,5), which may hold two decimals or four whole numbers."""
    is_list_of_whole_numbers = not re.search(r"[A-Za-z.]", group.outline)
    if not is_list_of_whole_numbers or not has_spaces(group):
        return
    name = find_called_name(group, text)
    takes_data = name is not None and get_argument_counts(name) == ANY_NUMBER_OF_ITEMS
    if group.opening != "[" and not takes_data:
        return
    for item in DECIMAL_COMMA_PATTERN.finditer(group.outline):
        written = item["number"]
        if not GROUPED_NUMBER_PATTERN.fullmatch(written):
            raise Refusal(
                f"The comma in {written} is ambiguous: it may be a decimal comma or separate two values. "
                f"Write {written.replace(',', '.')} for one number, or {written.replace(',', ', ')} with a "
                "space after every comma."
            )
