"""The Gradio theme, which gives Gradio's components the same colours as the rest of the page."""

from gradio.themes import Base

# Each of Gradio's theme settings, with the CSS variable in render/static/base.css that gives its colour.
COLOUR_VARIABLES = {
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


def make_theme() -> Base:
    colours = {}
    for setting, variable in COLOUR_VARIABLES.items():
        # The variables themselves change in dark mode, so both modes use the same one.
        colours[setting] = f"var({variable})"
        colours[f"{setting}_dark"] = f"var({variable})"
    # Fonts named by plain strings are the system's own, so none is fetched.
    base = Base(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"])
    return base.set(
        **colours, input_border_width="1px", button_border_width="1px", button_medium_text_weight="500"
    )
