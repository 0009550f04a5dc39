"""What a reply costs."""

import pytest

from glassloop.agent.events import Reply, Usage
from glassloop.agent.page.render.prices import estimate_cost


def test_a_price_is_the_list_price_or_unknown():
    def price(model, **usage):
        return estimate_cost(Reply(model=model, usage=Usage(**usage)))

    assert price("openai:gpt-4o-mini", input=1_000_000, output=1_000_000) == pytest.approx(0.15 + 0.60)
    assert price("openai:gpt-4o-mini", input=1_000_000, cached=1_000_000) == pytest.approx(0.075)
    assert price("openai:my-own-model", input=10) is None
    assert price("local:a/b", input=10) == 0
