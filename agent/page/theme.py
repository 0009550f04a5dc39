"""The Gradio theme, which gives Gradio's components the same colours as the rest of the page."""

from gradio.themes import Base

# Each of Gradio's theme settings, with the CSS variable in render/static/base.css that gives its colour.
COLOUR_VARIABLES = {
    "body_background_fill": "--background",
    "body_text_color": "--text",
    "body_text_color_subdued": "--text-faint",
    "background_fill_primary": "--surface",
    "background_fill_secondary": "--surface-muted",
    "block_background_fill": "--surface",
    "block_title_text_color": "--text",
    "block_info_text_color": "--text-faint",
    "border_color_primary": "--border",
    "input_background_fill": "--surface",
    "input_background_fill_focus": "--surface",
    "input_border_color": "--border",
    "input_border_color_focus": "--accent",
    "input_placeholder_color": "--text-faint",
    "checkbox_background_color_selected": "--accent-solid",
    "checkbox_border_color_selected": "--accent-solid",
    "checkbox_label_background_fill": "--surface-muted",
    "checkbox_label_background_fill_hover": "--surface-muted",
    "checkbox_label_background_fill_selected": "--surface-muted",
    "button_primary_background_fill": "--accent-solid",
    "button_primary_background_fill_hover": "--accent-solid",
    "button_primary_border_color": "--accent-solid",
    "button_secondary_background_fill": "--surface",
    "button_secondary_background_fill_hover": "--surface-muted",
    "button_secondary_border_color": "--border",
    "button_secondary_text_color": "--text",
    "button_cancel_background_fill": "--bad-tint",
    "button_cancel_background_fill_hover": "--bad-tint",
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
