"""Gradio's own components, dressed in the colours of render/static/base.css."""

from gradio.themes import Base

COLOURS = {
    "body_background_fill": "--paper",
    "body_text_color": "--ink",
    "body_text_color_subdued": "--faint",
    "background_fill_primary": "--sheet",
    "background_fill_secondary": "--wash",
    "block_background_fill": "--sheet",
    "block_title_text_color": "--ink",
    "block_info_text_color": "--faint",
    "border_color_primary": "--line",
    "input_background_fill": "--sheet",
    "input_background_fill_focus": "--sheet",
    "input_border_color": "--line",
    "input_border_color_focus": "--accent",
    "input_placeholder_color": "--faint",
    "checkbox_background_color_selected": "--accent-solid",
    "checkbox_border_color_selected": "--accent-solid",
    "checkbox_label_background_fill": "--wash",
    "checkbox_label_background_fill_hover": "--wash",
    "checkbox_label_background_fill_selected": "--wash",
    "button_primary_background_fill": "--accent-solid",
    "button_primary_background_fill_hover": "--accent-solid",
    "button_primary_border_color": "--accent-solid",
    "button_secondary_background_fill": "--sheet",
    "button_secondary_background_fill_hover": "--wash",
    "button_secondary_border_color": "--line",
    "button_secondary_text_color": "--ink",
    "button_cancel_background_fill": "--bad-wash",
    "button_cancel_background_fill_hover": "--bad-wash",
    "button_cancel_text_color": "--bad",
}


def theme() -> Base:
    # Fonts named by plain strings are the system's own, so none is fetched.
    base = Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    colours = {name + mode: f"var({colour})" for name, colour in COLOURS.items() for mode in ("", "_dark")}
    return base.set(
        **colours, input_border_width="1px", button_border_width="1px", button_medium_text_weight="500"
    )
