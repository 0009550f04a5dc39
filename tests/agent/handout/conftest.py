"""A fixture that has a scripted model answer about a small report."""

import pytest

from glassloop.agent import Agent, Tool
from glassloop.agent.rerun.scripted import ScriptedModel


def describe_report(result):
    source = {"name": "acme_2018_10K.pdf, page 58", "path": "acme_2018_10K.pdf", "page": 58}
    return {"sources": [source | {"text": result}]}


def read_report() -> str:
    """Read the balance sheet."""
    return (
        "| (in millions) | 2018 | 2017 |\n|---|---|---|\n"
        "| Total assets | 36,500 | 37,987 |\n| Total equity | 9,848 | 11,622 |"
    )


@pytest.fixture
def answered():
    """The log of a run that reads the report and gives an answer, and repeats it if it is sent back."""

    def run(answer, question="What does the report say?", correction=None):
        model = ScriptedModel(ScriptedModel.call("read_report"), answer, correction or answer)
        return (
            Agent(model, [Tool.of(read_report, describe=describe_report)], review=True).ask_sync(question).log
        )

    return run
