"""The page's Gradio components.

They take the user's input and pass it to the scripts in static/, which call the routes. No component has a
Python callback.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from ..prompt import SYSTEM
from ..providers.vendors import HOSTED_SPECS_HELP, VENDORS
from .client_endpoint import BlocksWithoutDownloads, add_client_endpoint
from .server_state import ServerState

# Each is a label and the value that is sent.
THINKING_CHOICES = [
    ("Default", ""),
    ("Minimal", "minimal"),
    ("Low", "low"),
    ("Medium", "medium"),
    ("High", "high"),
]


def build_page(server: ServerState, tool_names: list[str]) -> gr.Blocks:
    page = BlocksWithoutDownloads(title="glassloop", analytics_enabled=False, fill_width=True)
    with page:
        with gr.Column(elem_id="gl-page", elem_classes="gl"):
            with gr.Row(elem_id="gl-top"):
                add_mount_point("bar")
                run_in_browser(add_small_button("New chat").click, "page.open(null)")
                run_in_browser(add_small_button("Settings").click, "page.form.open()")
            with gr.Row(elem_classes="gl-columns"):
                add_mount_point("sidebar")
                with gr.Column(elem_classes="gl-left", min_width=0):
                    with gr.Column(elem_id="gl-above-question", min_width=0):
                        add_mount_point("chat")
                        add_examples(server.config.built_ins.examples)
                    add_question_box(page)
                with gr.Column(elem_classes="gl-right", min_width=0):
                    add_mount_point("trace")
            with gr.Column(elem_id="gl-settings"):
                add_settings_form(tool_names)
        add_client_endpoint(server)
    return page


def add_mount_point(name: str) -> gr.HTML:
    """Add an empty component for the scripts to fill.

    Gradio never redraws it, so open cards stay open and the scroll position is kept.
    """
    return gr.HTML(
        html_template="",
        js_on_load=f"glassloop.then((page) => page.mount({name!r}, element, () => trigger('change')))",
        apply_default_css=False,
        elem_id=f"gl-{name}",
        elem_classes="gl-place",
    )


def add_small_button(label: str, **options: Any) -> gr.Button:
    return gr.Button(label, size="md", scale=0, min_width=0, **options)


def run_in_browser(
    event: Callable[..., object], script: str, inputs: Sequence[Any] = (), outputs: Sequence[Any] = ()
) -> None:
    """Run a JavaScript expression whenever a Gradio event, such as `button.click`, fires.

    The expression can use `page`, the object from static/page.js, and `value`, the value of its input
    component. If there are `outputs`, it must give a list of their new values.
    """
    statement = f"return {script}" if outputs else script
    function = f"async (value) => {{ const page = await glassloop; {statement} }}"
    event(fn=None, inputs=list(inputs), outputs=list(outputs), js=function, trigger_mode="multiple")


def add_examples(examples: Sequence[tuple[str, Path | None]]) -> None:
    """Add a button for each example question. Some of them come with a sample file."""
    with gr.Row(elem_id="gl-examples"):
        for question, sample in examples:
            button = gr.Button(question, size="md", elem_classes=["with-sample"] if sample else None)
            sample_name = sample.name if sample else None
            run_in_browser(
                button.click, f"page.askExample({json.dumps(question)}, {json.dumps(sample_name)})"
            )


def add_question_box(page: gr.Blocks) -> None:
    add_mount_point("attachments")
    with gr.Row(elem_id="gl-composer"):
        attach = add_small_button("Attach")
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
        # Stop is beside Send and does not replace it, so a double click on Send cannot stop the run.
        stop = add_small_button("Stop", variant="stop", elem_id="gl-stop")
        send = add_small_button("Send", variant="primary", elem_id="gl-send")
    run_in_browser(attach.click, "page.attachments.picker.click()")
    run_in_browser(stop.click, "page.stop()")
    run_in_browser(page.load, "[page.question.text]", outputs=[question])
    run_in_browser(question.submit, "page.ask()")
    run_in_browser(send.click, "page.ask()")


def add_settings_form(tool_names: list[str]) -> None:
    """Add the settings' fields, and keep them in step with the settings that the scripts hold."""
    heading = add_mount_point("settings-head")
    fields = add_settings_fields(tool_names)
    # The scripts fire the heading's `change` event when they want the fields to show new values.
    run_in_browser(heading.change, f"page.form.fieldUpdates({list(fields)})", outputs=list(fields.values()))
    for name, field in fields.items():
        # The `input` event would miss a paste.
        run_in_browser(field.change, f"page.form.onFieldChange({name!r}, value)", inputs=[field])


def add_settings_fields(tool_names: list[str]) -> dict[str, Any]:
    """Add a field for each setting. Return the fields, by the names that the scripts use for them."""
    fields: dict[str, Any] = {}
    for name, vendor in VENDORS.items():
        fields[name] = gr.Textbox(
            label=f"{vendor.display_name} key", type="password", placeholder="Kept until you close this tab"
        )
    add_mount_point("keys")
    fields["model"] = gr.Dropdown(
        [("Automatic", "")],
        value="",
        label="Model",
        info=f"For this conversation and new ones. Pick one, or type one of {HOSTED_SPECS_HELP}.",
        allow_custom_value=True,
        elem_id="gl-model-field",
        interactive=True,
    )
    fields["review"] = gr.Checkbox(
        label="Send a wrong answer back, once",
        info="A miscopied figure or a wrong sum costs one more request.",
    )
    with gr.Row(elem_id="gl-sampling"):
        for name, label in [("temperature", "Temperature"), ("max_output_tokens", "Output length")]:
            fields[name] = gr.Textbox(label=label, placeholder="Default", max_lines=1, min_width=0)
        fields["thinking"] = gr.Dropdown(
            THINKING_CHOICES, value="", label="Thinking", filterable=False, min_width=0
        )
    add_mount_point("sampling-note")
    fields["tools"] = gr.CheckboxGroup(
        tool_names, label="Tools", info="A small local model starts with fewer."
    )
    fields["gated"] = gr.CheckboxGroup(
        tool_names, label="Ask before running", info="write_file and MCP tools always ask."
    )
    fields["system"] = gr.Textbox(
        SYSTEM, label="System prompt", lines=6, max_lines=14, info="Empty it to restore the default."
    )
    return fields
