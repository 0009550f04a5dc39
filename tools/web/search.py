"""Web and news search through ddgs, one engine at a time.

ddgs's own entry point mixes engines and reports a block as "No results found". Asking each engine
directly tells the two apart, and tells which engine answered.
"""

import os
import re
import time
from collections.abc import Callable
from typing import Any, Literal
from urllib.parse import unquote

from ..advice import note_blocks
from ..traits import examples_of, traits
from .page import web_source

# DuckDuckGo is listed twice: its blocks are often brief, so it is asked again after a pause.
ENGINE_ORDER = {
    "web": ["duckduckgo", "duckduckgo", "brave", "yahoo", "startpage", "mojeek", "wikipedia"],
    "news": ["duckduckgo", "duckduckgo", "yahoo", "bing"],
}
WITHOUT_TIME_RANGE = {"mojeek", "wikipedia"}
CHALLENGE = re.compile("anomaly-modal|captcha", re.IGNORECASE)
YAHOO_REDIRECT = re.compile(r"/RU=(.+?)/R[KS]=")  # a link inside one of Yahoo's redirects
BACKOFF_S = 1.5
REQUEST_S = 5
# No engine is started later than this, and an engine makes two requests at most.
LAST_START_S = 20
MAX_RESULTS = 10
MAX_QUERY_CHARS = 500
MAX_SNIPPET_CHARS = 500


class EngineFailed(Exception):
    """An engine was blocked, out of reach or unreadable, which is not the same as having no results."""


def describe(found: dict[str, Any]) -> dict[str, Any]:
    hits = found["results"]
    count = "1 result" if len(hits) == 1 else f"{len(hits)} results"
    note = f"{count} from {found['engine']}. {found.get('note', '').removeprefix('No results. ')}"
    return {
        "blocks": [{"type": "links", "links": hits}, *note_blocks(note)],
        "sources": [web_source(hit, hit, "a search result on ") | {"snippet": True} for hit in hits],
        "brief": "\n".join(hit.get("snippet") or hit["title"] for hit in hits) or "Nothing was found.",
    }


@traits(
    repeatable=True,
    shareable=True,
    query_argument="query",
    describe=describe,
    examples=examples_of("web_search"),
)
def web_search(
    query: str,
    kind: Literal["web", "news"] = "web",
    time_range: Literal["day", "week", "month", "year"] | None = None,
    max_results: int = 3,
) -> dict[str, Any]:
    """Search the web for facts, figures and the latest news.

    Returns each result's title, link and snippet. News also has a date and a source.

    Args:
        query: A few search words.
        kind: "news" for recent events.
        time_range: Only results from the past day, week, month or year.
        max_results: How many results, from 1 to 10.
    """
    from ddgs.engines import ENGINES  # slow to import, and most runs never search

    query = " ".join(query.split())
    if not 0 < len(query) <= MAX_QUERY_CHARS:
        raise ValueError(f"The query must have 1 to {MAX_QUERY_CHARS} characters. Give a few search words.")
    if not 1 <= max_results <= MAX_RESULTS:
        raise ValueError(f"max_results must be from 1 to {MAX_RESULTS}.")
    engines = ENGINES["news" if kind == "news" else "text"]
    last_start = time.monotonic() + LAST_START_S
    failures: dict[str, str] = {}
    empty: list[str] = []
    for name in ENGINE_ORDER[kind]:
        if name not in engines or name in empty or (time_range and name in WITHOUT_TIME_RANGE):
            continue
        if name in failures:
            time.sleep(BACKOFF_S)
        # One empty page may really be a block. Two are taken to mean that there are no results.
        if len(empty) == 2 or time.monotonic() > last_start:
            break
        try:
            if results := search_engine(engines[name], query, time_range):
                return {"engine": name, "results": results[:max_results]}
            empty.append(name)
        except EngineFailed as failure:
            failures[name] = str(failure)
    return explain_no_results(empty, failures, time_range)


def explain_no_results(empty: list[str], failures: dict[str, str], time_range: str | None) -> dict[str, Any]:
    """An empty result if some engine really found nothing, and an error if none could be asked."""
    causes = "; ".join(f"{name}: {why}" for name, why in failures.items() if name not in empty)
    # Wikipedia matches titles only, so its empty page says nothing about the web.
    if empty and empty[0] != "wikipedia":
        advice = "Try other words or no time_range." if time_range else "Try fewer or other words."
        failed = f" Some engines did not answer ({causes})." if causes else ""
        return {"engine": empty[0], "results": [], "note": f"No results. {advice}{failed}"}
    raise ValueError(
        f"Every search engine is blocked or out of reach ({causes}). "
        "This does not mean that there are no results. Tell the user, or try again in a minute."
    )


def search_engine(engine_class: Any, query: str, time_range: str | None) -> list[dict[str, str]]:
    """One engine's results. Raises `EngineFailed`."""
    from ddgs.exceptions import DDGSException, TimeoutException

    engine = engine_class(proxy=os.environ.get("DDGS_PROXY"), timeout=REQUEST_S)
    send = engine.http_client.request
    pages = []

    def send_and_record(*arguments: Any, **options: Any) -> Any:
        """ddgs hides a failed request and the page's HTML, so its client's method is wrapped."""
        try:
            response = send(*arguments, **options)
        except DDGSException as error:
            cause = "timed out" if isinstance(error, TimeoutException) else "no connection"
            raise EngineFailed(cause) from None
        if response.status_code != 200:
            raise EngineFailed(f"HTTP {response.status_code}")
        pages.append(response.text)
        return response

    engine.http_client.request = send_and_record
    if engine.name == "bing":
        # ddgs would turn Bing's "3 hours ago" into a date three days ago.
        engine.post_extract_results = list
    if (engine.name, engine.category) == ("yahoo", "news"):
        engine.post_extract_results = with_whole_links(engine.post_extract_results)
    try:
        hits = engine.search(query, timelimit=time_range[0] if time_range else None)  # d, w, m or y
    except EngineFailed:
        raise
    except Exception:  # each engine's parser fails in its own way on a page that it does not expect
        hits = None
    results = to_results(hits or [], "".join(pages))
    # An empty page repeats the query, which may itself be about captchas.
    if not results and any(CHALLENGE.search(page.replace(query, "")) for page in pages):
        raise EngineFailed("asked for proof of being human")
    if hits is None:
        raise EngineFailed("unreadable reply")
    return results


def with_whole_links(process: Callable[[list[Any]], list[Any]]) -> Callable[[list[Any]], list[Any]]:
    """ddgs would cut the query off a link that Yahoo wrapped, and story.php?id=42 is nothing without it."""

    def keep(hits: list[Any]) -> list[Any]:
        links = [YAHOO_REDIRECT.search(hit.url) for hit in hits]
        for hit, link in zip(process(hits), links, strict=True):
            if link:
                hit.url = link[1]
        return hits

    return keep


def to_results(hits: list[Any], page: str) -> list[dict[str, str]]:
    """One result for each web link, in the engine's order."""
    # ddgs decodes links, which breaks those with %20 or %26. The page still has them whole.
    links = [link.replace("&amp;", "&") for link in re.findall(r'https?://[^\s"<>]+', page)]
    links += [unquote(found[1]) for found in map(YAHOO_REDIRECT.search, links) if found]
    originals = {unquote(link).replace(" ", "+"): link for link in links}
    results: dict[str, dict[str, str]] = {}
    for hit in map(vars, hits):
        link = hit.get("href") or hit.get("url") or ""
        if link.startswith(("http://", "https://")):
            result = {
                "title": hit["title"] or "",
                "link": originals.get(link, link),
                "snippet": shorten(hit["body"] or ""),
            }
            for field in ("date", "source"):  # only news has these
                if field in hit:
                    result[field] = hit[field] or ""
            results.setdefault(link, result)
    return list(results.values())


def shorten(snippet: str) -> str:
    """Cut between words, since half a number would be a wrong number."""
    if len(snippet) <= MAX_SNIPPET_CHARS:
        return snippet
    return snippet[:MAX_SNIPPET_CHARS].rsplit(" ", 1)[0] + " …"
