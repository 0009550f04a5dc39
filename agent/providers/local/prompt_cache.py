"""Decides which requests mistral.rs may keep in its prompt cache.

A cached request saves reading the same opening messages again, which takes a CPU many seconds. But
mistral.rs never frees a cached request, so only a new process gives the memory back. A request is therefore
cached only if it saves a lot of reading and there is memory for it.
"""

from ...events import Json
from ...splice import common_prefix_length
from . import memory

MAX_CACHE_TOKENS = 4_000  # the tools and their examples take up to 3,000
BYTES_PER_TOKEN = 200_000
RESERVED_BYTES = 500_000_000  # for the request that is running
MIN_NEW_TOKENS_TO_CACHE = 300
# Reading this many tokens takes about as long as starting a new process, whose cache is empty.
MAX_REREAD_TOKENS = 3_000
CHARS_PER_TOKEN = 3


class PromptCache:
    """A record of what one worker process holds in its cache."""

    def __init__(self) -> None:
        self.tokens = 0
        self.reread_tokens = 0  # tokens that will be read again because there was no room to cache them
        self.cached: list[list[Json]] = []  # the messages of each cached request
        self.pending: dict[int, list[Json]] = {}  # by id, the running requests that will be cached

    def reserve(self, request_id: int, messages: list[Json]) -> bool:
        """Return whether a new request should be cached. If so, count it as pending."""
        pending = list(self.pending.values())
        earlier = self.cached + pending
        shared_messages = max((common_prefix_length(other, messages) for other in earlier), default=0)
        new_tokens = estimate_tokens(messages[shared_messages:])
        if earlier and new_tokens < MIN_NEW_TOKENS_TO_CACHE:
            return False

        needed = estimate_tokens(messages) + sum(estimate_tokens(other) for other in pending)
        if self.tokens + needed > self.capacity():
            if earlier:
                self.reread_tokens += new_tokens
            return False
        self.pending[request_id] = messages
        return True

    def record(self, request_id: int, tokens: int) -> None:
        """Count a request that the worker has finished and cached."""
        self.tokens += tokens
        self.cached.append(self.pending.get(request_id, []))

    def release(self, request_id: int) -> None:
        self.pending.pop(request_id, None)

    def capacity(self) -> int:
        """Return how many tokens the cache may hold at present."""
        configured = memory.configured_cache_tokens()
        if configured is not None:
            return configured
        spare_tokens = (memory.free_bytes() - RESERVED_BYTES) // BYTES_PER_TOKEN
        return min(MAX_CACHE_TOKENS, self.tokens + spare_tokens)

    def is_over_capacity(self) -> bool:
        return self.tokens > max(0, self.capacity())

    def causes_too_much_rereading(self) -> bool:
        return self.reread_tokens > MAX_REREAD_TOKENS


def estimate_tokens(messages: list[Json]) -> int:
    return sum(len(message["content"]) for message in messages) // CHARS_PER_TOKEN
