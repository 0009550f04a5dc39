"""What a model's reply would cost at list price, according to the genai-prices library."""

import genai_prices

from ...events import Reply
from ...providers.vendors import VENDORS, split_spec


def estimate_cost(reply: Reply) -> float | None:
    """Return the cost in US dollars, or None if the library does not know the model's price."""
    vendor, model_name = split_spec(reply.model)
    if vendor == "local":
        return 0
    try:
        usage = genai_prices.Usage(
            input_tokens=reply.usage.input,
            output_tokens=reply.usage.output,
            cache_read_tokens=reply.usage.cached,
        )
        price = genai_prices.calc_price(
            usage,
            model_name,
            provider_id=VENDORS[vendor].name_in_prices or vendor,
            genai_request_timestamp=reply.at,
        )
    except (LookupError, ValueError, ArithmeticError):  # an imported log may hold any model and any counts
        return None
    return float(price.total_price)
