"""glassloop inside a Gradio page of your own, built on `Agent.stream`.

    pip install .
    python examples/gradio_page.py

It uses the same model as the `glassloop` command: Gemini if GEMINI_API_KEY is set, or else the local one.
"""

from collections.abc import AsyncIterator

import gradio as gr

from glassloop.agent import Agent, Log
from glassloop.agent.events import Reply, Request, Retry, Review, Stopped, ToolResult
from glassloop.agent.model import Delta
from glassloop.tools import date_time, math_solver

# An agent keeps no state of its own, so one can serve every visitor. Each visitor has a log.
agent = Agent(tools=[math_solver, date_time], review=True)


async def answer(question: str, log: Log | None) -> AsyncIterator[tuple[str, str, Log]]:
    """Yield the answer and the trace so far. Gradio draws each pair, and keeps the log for a follow-up."""
    if not question.strip():
        raise gr.Error("Type a question first.", print_exception=False)
    log = log or Log()
    text = ""
    trace = []
    async for item in agent.stream(question, log):
        match item:
            case Delta():
                text += item.text
            case Request():
                text = ""  # a new reply replaces the text of the last
                trace.append(f"Asked {item.model}.")
            case Retry():
                text = ""
                trace.append(f"Trying again: {item.message}")
            case Reply():
                trace += [f"Called {call.name} with {call.inputs}." for call in item.calls]
            case ToolResult():
                trace.append(f"Got {item.text}")
            case Review() if item.feedback:
                trace.append(f"Sent back: {item.feedback}")
            case Stopped() if item.detail:
                trace.append(f"Stopped: {item.detail}")
        yield text, "\n".join(trace), log


with gr.Blocks(title="My calculator", analytics_enabled=False) as page:
    question_box = gr.Textbox(label="Question", placeholder="What is 45678 * 12345?")
    ask_button = gr.Button("Ask", variant="primary")
    # These are plain text boxes. As Markdown, a model's text could make the browser load any image's address.
    answer_box = gr.Textbox(label="Answer", interactive=False)
    trace_box = gr.Textbox(label="Trace", interactive=False, lines=6)
    conversation = gr.State()
    gr.on(
        [question_box.submit, ask_button.click],
        answer,
        inputs=[question_box, conversation],
        outputs=[answer_box, trace_box, conversation],
        api_name="ask",
    )

if __name__ == "__main__":
    page.launch()
