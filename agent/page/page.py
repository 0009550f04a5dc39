"""The page's layout. Gradio's components take the user's input, and hand it to the script in static/."""

import json
from collections.abc import Sequence
from typing import Any

import gradio as gr

from ..events import Json
from ..prompt import SYSTEM
from ..vendors import HOSTED_FORMS, VENDORS
from .endpoint import Blocks, add_endpoint
from .site import Site

THINKING = [("Default", ""), *((level.title(), level) for level in ("minimal", "low", "medium", "high"))]


def build(site: Site, about: Json) -> gr.Blocks:
    page = Blocks(title="glassloop", analytics_enabled=False, fill_width=True)
    with page:
        with gr.Column(elem_id="gl-page", elem_classes="gl"):
            with gr.Row(elem_id="gl-top"):
                place("bar")
                in_browser(small_button("New chat").click, "page.open(null)")
                in_browser(small_button("Settings").click, "page.form.open()")
            with gr.Row(elem_classes="gl-columns"):
                place("sidebar")
                with gr.Column(elem_classes="gl-left", min_width=0):
                    place("chat")
                    examples(site)
                    composer(page)
                with gr.Column(elem_classes="gl-right", min_width=0):
                    place("trace")
            with gr.Column(elem_id="gl-settings"):
                settings(about)
        add_endpoint(site)
    return page


def place(name: str) -> gr.HTML:
    """An empty component that the script fills. Gradio never redraws it, so open cards and scrolling hold."""
    return gr.HTML(
        html_template="",
        js_on_load=f"glassloop.then((page) => page.mount({name!r}, element, () => trigger('change')))",
        apply_default_css=False,
        elem_id=f"gl-{name}",
        elem_classes="gl-place",
    )


def small_button(label: str, **options: Any) -> gr.Button:
    return gr.Button(label, size="md", scale=0, min_width=0, **options)


def in_browser(event: Any, script: str, inputs: Sequence[Any] = (), outputs: Sequence[Any] = ()) -> None:
    """`script` sees the `page`, and its input's `value`. With outputs, it gives a list of their values."""
    js = f"async (value) => {{ const page = await glassloop; {'return' * bool(outputs)} {script} }}"
    event(fn=None, inputs=list(inputs), outputs=list(outputs), js=js, trigger_mode="multiple")


def examples(site: Site) -> None:
    with gr.Row(elem_id="gl-examples"):
        for question, sample in site.config.built_ins.examples:
            button = gr.Button(question, size="md", elem_classes=["with-sample"] if sample else None)
            in_browser(button.click, f"page.askExample(...{json.dumps([question, sample and sample.name])})")


def composer(page: gr.Blocks) -> None:
    place("attachments")
    # Stop has a place of its own, so that no second click meant for Send can land on it.
    with gr.Row(elem_id="gl-composer"):
        in_browser(small_button("Attach").click, "page.attachments.picker.click()")
        question = gr.Textbox(
            label="Question",
            show_label=False,
            placeholder="Ask a question",
            container=False,
            max_lines=8,
            autofocus=True,
            interactive=True,
            min_width=0,
        )
        in_browser(small_button("Stop", variant="stop", elem_id="gl-stop").click, "page.stop()")
        send = small_button("Send", variant="primary", elem_id="gl-send")
    in_browser(page.load, "[page.question.text]", outputs=[question])
    for event in (question.submit, send.click):
        in_browser(event, "page.ask()")


def settings(about: Json) -> None:
    head = place("settings-head")
    fields: dict[str, Any] = {
        name: gr.Textbox(
            label=f"{vendor.title} key", type="password", placeholder="Kept until you close this tab"
        )
        for name, vendor in VENDORS.items()
    }
    place("keys")
    fields["model"] = gr.Dropdown(
        [("Automatic", "")],
        value="",
        label="Model",
        info=f"For this conversation and new ones. Pick one, or type one of {HOSTED_FORMS}.",
        allow_custom_value=True,
        interactive=True,
    )
    fields["review"] = gr.Checkbox(
        label="Send a wrong answer back, once",
        info="A miscopied figure or a wrong sum costs one more request.",
    )
    with gr.Row(elem_id="gl-sampling"):
        for name, label in [("temperature", "Temperature"), ("max_output_tokens", "Output length")]:
            fields[name] = gr.Textbox(label=label, placeholder="Default", max_lines=1, min_width=0)
        fields["thinking"] = gr.Dropdown(THINKING, value="", label="Thinking", filterable=False, min_width=0)
    place("sampling-note")
    fields["tools"] = gr.CheckboxGroup(
        about["tools"], label="Tools", info="A small local model starts with fewer."
    )
    fields["gated"] = gr.CheckboxGroup(
        about["tools"], label="Ask before running", info="write_file and MCP tools always ask."
    )
    fields["system"] = gr.Textbox(
        SYSTEM, label="System prompt", lines=6, max_lines=14, info="Empty it to restore the default."
    )
    in_browser(head.change, f"page.form.updates({list(fields)})", outputs=list(fields.values()))
    for name, field in fields.items():  # `input` would miss a paste
        in_browser(field.change, f"page.form.take({name!r}, value)", [field])
