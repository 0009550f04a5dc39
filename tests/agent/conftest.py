"""Fixtures for the tests of the loop."""

import pytest

from fakes.tools import add
from glassloop.agent import Agent


@pytest.fixture
def ask(gemini):
    """Script the model's turns, and put one question through the real loop."""

    async def ask(*turns, tools=(add,), question="Go on.", log=None, **options):
        gemini.script(*turns)
        return await Agent(gemini.spec, tools, **options).ask(question, log)

    return ask
