"""A named function is defined in spellings.txt and in a table of functions/, and the two must agree."""

from glassloop.tools.maths.functions import FUNCTIONS
from glassloop.tools.maths.functions.arguments import KINDS
from glassloop.tools.maths.reading.spellings import NAMED_FUNCTIONS


def test_every_spelled_function_is_defined_with_the_same_number_of_parameters():
    spelled = {name: len(spelling.parameters) for name, spelling in NAMED_FUNCTIONS.items()}
    defined = {name: len(function.takes) for name, function in FUNCTIONS.items()}
    assert defined == spelled


def test_every_parameter_has_a_known_kind():
    used = {kind for function in FUNCTIONS.values() for kind in function.takes}
    assert used == set(KINDS)
