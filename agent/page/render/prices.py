"""What a reply would cost at list price, by the genai-prices library's table."""

import genai_prices

from ...events import Reply
from ...vendors import VENDORS, split_spec


def cost(reply: Reply) -> float | None:
    """In US dollars. None when the table does not know the model."""
    vendor, name = split_spec(reply.model)
    if vendor == "local":
        return 0
    used = reply.usage
    try:
        usage = genai_prices.Usage(
            input_tokens=used.input, output_tokens=used.output, cache_read_tokens=used.cached
        )
        price = genai_prices.calc_price(
            usage, name, provider_id=VENDORS[vendor].seller or vendor, genai_request_timestamp=reply.at
        )
    except (LookupError, ValueError, ArithmeticError):
        return None
    return float(price.total_price)
