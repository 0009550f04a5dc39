"""The page's layout. Gradio's components take the user's input, and hand it to the script in static/."""

from collections.abc import Sequence
from typing import Any

import gradio as gr

from ..events import Json
from ..prompt import SYSTEM
from ..vendors import HOSTED_FORMS, VENDORS
from .endpoint import Blocks, add_endpoint
from .site import Site

EXAMPLES = [
    "What is the capital of France?",
    "Integrate x**2 * sin(x) with respect to x",
    "What's the latest news about ISRO?",
    "What is India's population multiplied by 3?",
]


def build(site: Site, about: Json) -> gr.Blocks:
    page = Blocks(title="glassloop", analytics_enabled=False, fill_width=True)
    with page:
        with gr.Column(elem_id="gl-page", elem_classes="gl"):
            with gr.Row(elem_id="gl-top"):
                place("bar")
                in_browser(small_button("New chat").click, "() => glassloop.open(null)")
                in_browser(small_button("Settings").click, "() => glassloop.openSettings()")
            with gr.Row(elem_classes="gl-columns"):
                place("sidebar")
                with gr.Column(elem_classes="gl-left", min_width=0):
                    place("chat")
                    composer()
                with gr.Column(elem_classes="gl-right", min_width=0):
                    place("trace")
            settings(page, about)
        add_endpoint(site)
    return page


def place(name: str) -> None:
    """An empty component that the script fills. Gradio never redraws it, so open cards and scrolling hold."""
    mount = f"glassloop.then((page) => page.mount({name!r}, element))"
    gr.HTML(
        html_template="",
        js_on_load=mount,
        apply_default_css=False,
        elem_id=f"gl-{name}",
        elem_classes="gl-place",
    )


def small_button(label: str, **options: Any) -> gr.Button:
    return gr.Button(label, size="md", scale=0, min_width=0, **options)


def in_browser(event: Any, script: str, inputs: Sequence[Any] = (), outputs: Sequence[Any] = ()) -> None:
    awaiting = (
        f"async (...values) => {{ const glassloop = await window.glassloop; return ({script})(...values) }}"
    )
    event(fn=None, inputs=list(inputs), outputs=list(outputs), js=awaiting)


def composer() -> None:
    with gr.Row(elem_id="gl-examples"):
        for example in EXAMPLES:
            in_browser(gr.Button(example, size="md").click, f"() => {{ glassloop.ask({example!r}) }}")
    with gr.Row(elem_id="gl-composer"):
        question = gr.Textbox(
            label="Question",
            show_label=False,
            placeholder="Ask a question",
            container=False,
            max_lines=8,
            autofocus=True,
            min_width=0,
        )
        in_browser(small_button("Attach").click, "() => glassloop.sidebar.uploader.click()")
        send = small_button("Send", variant="primary", elem_id="gl-send")
        in_browser(small_button("Stop", variant="stop", elem_id="gl-stop").click, "() => glassloop.stop()")
    for event in (question.submit, send.click):
        in_browser(event, "(question) => { glassloop.ask(question); return ['']; }", [question], [question])


def settings(page: gr.Blocks, about: Json) -> None:
    with gr.Column(elem_id="gl-settings"):
        with gr.Row(elem_id="gl-settings-head"):
            gr.HTML("<h2>Settings</h2>", apply_default_css=False)
            in_browser(
                small_button("Done").click, "() => document.getElementById('gl-settings').hidePopover()"
            )
        keys = {
            name: gr.Textbox(
                label=f"{vendor.title} key",
                type="password",
                placeholder="Kept in memory only, until you reload",
            )
            for name, vendor in VENDORS.items()
        }
        model = gr.Dropdown(
            [("Automatic", ""), *about["models"]],
            value="",
            label="Model",
            info=f"Pick one, or type one of {HOSTED_FORMS}. It can change in mid-conversation.",
            allow_custom_value=True,
            interactive=True,
        )
        tools = gr.CheckboxGroup(about["tools"], label="Tools", info="A small local model starts with fewer.")
        gated = gr.CheckboxGroup(
            about["tools"], label="Ask before running", info="write_file and MCP tools always ask."
        )
        system = gr.Textbox(
            SYSTEM, label="System prompt", lines=6, max_lines=14, info="Empty it to restore the default."
        )
    in_browser(page.load, "() => glassloop.settings.form()", outputs=[model, system, tools, gated])
    in_browser(tools.input, "(names) => { glassloop.choose('tools', names) }", [tools])
    fields: dict[str, Any] = {"model": model, "system": system, "gated": gated, **keys}
    for name, field in fields.items():  # `input` would miss a paste
        in_browser(field.change, f"(value) => [glassloop.choose({name!r}, value)]", [field], [tools])
