"""Noticing a call that could send the user's data to a web site or a search engine.

A web page can tell the model to open an address with a file's contents in it. And with no one telling it to,
a model may search for a client's name that it has just read in a contract.
"""

import json
import re
from collections.abc import Sequence

from . import history
from .events import Call, Event, Reply, ToolResult, ToolStarted, UserMessage
from .results.links import links
from .results.reading import pictures_for_model
from .tool import Tool

LINK_RISK = (
    "This conversation has read your files or memory, and neither you nor a tool supplied this link. "
    "It could carry that data out."
)
QUERY_RISK = "This search would send words that may come from your files or memory: {words}."
BEFORE_BARE_HOST = re.compile(
    r"""(?: ^ | (?<=[\s(<"“'‘`*]) )  # at the start, or after a space, a bracket or a quote
    (?= [\w-]+ (\.[\w-]+)+ )        # and before a host with no scheme, such as example.com""",
    re.VERBOSE,
)
WORD = re.compile(r"[^\W_]+")
YEAR = re.compile(r"(?:19|20)\d\d")
JOINING_WORDS = {
    "a",
    "an",
    "and",
    "at",
    "by",
    "for",
    "from",
    "in",
    "is",
    "of",
    "on",
    "or",
    "the",
    "to",
    "with",
}
STEM_LETTERS = 5  # words that begin alike count as one, such as "diabetes" and "diabetic"


def leak_risk(events: Sequence[Event], tool: Tool, call: Call) -> str | None:
    """A sentence for the user, if the call could carry their data out."""
    if not has_private_data(events):
        return None
    if tool.link_argument:
        link = normalise_link(str(call.arguments.get(tool.link_argument)))
        if not is_trusted_link(link, events):
            return LINK_RISK
    if tool.query_argument and (words := private_words(tool, call, events)):
        return QUERY_RISK.format(words=", ".join(words))
    return None


def has_private_data(events: Sequence[Event]) -> bool:
    has_attachments = any(message.attachments for message in history.of_type(UserMessage, events))
    return has_attachments or any(started.private for started in history.of_type(ToolStarted, events))


def is_trusted_link(link: str, events: Sequence[Event]) -> bool:
    """Whether the user gave the link, or a tool did before the model first wrote it."""
    for message in history.of_type(UserMessage, events):
        if message.scope is None and link in links_in(message.text):
            return True
    whole_link = re.compile(rf"{re.escape(link)}(?!/?[\w-])")  # and not just the start of a longer one
    for event in events:
        if isinstance(event, Reply):
            arguments = [call.arguments for call in event.calls]
            if whole_link.search(json.dumps([event.text, arguments], ensure_ascii=False)):
                return False  # a tool that returns it after this may only be repeating the model
        elif isinstance(event, ToolResult) and event.status == "ok" and link in links_in(event.text):
            return True
    return False


def links_in(text: str) -> set[str]:
    text = BEFORE_BARE_HOST.sub("http://", without_escapes(text))
    return {normalise_link(link.text) for link in links(text)}


def normalise_link(link: str) -> str:
    """Remove the parts that cannot carry data to a server: the scheme, the fragment and a last slash."""
    without_fragment = link.strip().partition("#")[0]
    return without_fragment.removeprefix("https://").removeprefix("http://").rstrip("/")


def private_words(tool: Tool, call: Call, events: Sequence[Event]) -> list[str]:
    """The words of a call's query that are not yet public, and may come from the user's data."""
    # The model wrote the query before it saw the result of any other call of the same step.
    reply = next(each for each in history.of_type(Reply, events) if call in each.calls)
    seen = [event for event in events if event.seq < reply.seq]
    text, has_pictures = private_data(seen)
    if not text:
        return []
    stems = {word[:STEM_LETTERS] for word in words_in(text)}
    public = JOINING_WORDS | public_words(tool, seen)
    found = []
    for word in query_words(tool, call):
        # A figure may have been rounded, and another script may have no spaces between its words. So only
        # a year or a word in plain letters can be shown not to come from the data.
        is_comparable = (word.isascii() and word.isalpha()) or bool(YEAR.fullmatch(word))
        if word not in public and (has_pictures or not is_comparable or word[:STEM_LETTERS] in stems):
            found.append(word)
    return list(dict.fromkeys(found))


def private_data(events: Sequence[Event]) -> tuple[str, bool]:
    """The text that the model has seen of the user's data, and whether it has seen pictures of it."""
    private_calls = {started.call_id for started in history.of_type(ToolStarted, events) if started.private}
    results = [result for result in history.of_type(ToolResult, events) if result.call_id in private_calls]
    texts = []
    has_pictures = False
    for message in history.of_type(UserMessage, events):
        texts += [f"{attachment.name} {attachment.note}" for attachment in message.attachments]
        results += [reading.result for reading in message.readings]
        has_pictures = has_pictures or bool(message.pictures)
    texts += [result.text for result in results]
    return " ".join(texts), has_pictures or any(pictures_for_model(result) for result in results)


def public_words(tool: Tool, events: Sequence[Event]) -> set[str]:
    """The words that the user typed, and those that the tool has already sent."""
    words = set()
    for message in history.of_type(UserMessage, events):
        if message.scope is None:  # a specialist's task is the model's own text
            words.update(words_in(message.text))
    started = {each.call_id for each in history.of_type(ToolStarted, events)}
    for reply in history.of_type(Reply, events):
        for call in reply.calls:
            if call.name == tool.name and call.id in started:
                words.update(query_words(tool, call))
    return words


def query_words(tool: Tool, call: Call) -> list[str]:
    return words_in(str(call.arguments.get(tool.query_argument or "", "")))


def words_in(text: str) -> list[str]:
    return WORD.findall(without_escapes(text).casefold())


def without_escapes(text: str) -> str:
    """A result is JSON, in which a line break is written as a backslash and a letter."""
    return re.sub(r"\\[nrt]", " ", text)
