"""The size of a hosted model's context window, according to the genai-prices library."""

from functools import lru_cache

from .vendors import VENDORS, split_spec

# Every Gemini model has had a window of a million tokens, so one that is too new to be listed gets that.
GEMINI_WINDOW_TOKENS = 1_000_000


@lru_cache(maxsize=100)
def window_tokens_of(spec: str) -> int | None:
    """The window of a model such as "openai:gpt-4o", or None if the library does not know the model."""
    from genai_prices.data_snapshot import get_snapshot  # it is slow to import

    vendor, model_name = split_spec(spec)
    try:
        _, model = get_snapshot().find_provider_model(
            model_name, None, VENDORS[vendor].name_in_prices or vendor, None
        )
        window = model.context_window
    except LookupError:
        window = None
    if window is None and spec.startswith("gemini:gemini-"):
        return GEMINI_WINDOW_TOKENS
    return window
