"""A fixture that puts a question to a fake vendor through the real loop."""

import pytest

from fakes.tools import add
from glassloop.agent import Agent


@pytest.fixture
def ask():
    """Script a service's turns, and put one question through the real loop."""

    async def ask(service, *turns, tools=(add,), **options):
        service.script(*turns)
        return await Agent(service.spec, tools, **options).ask("What is 2 + 3?")

    return ask
