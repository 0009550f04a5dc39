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

from ..traits import examples_of, traits
from .page import web_source

# DuckDuckGo stands twice: its blocks are often brief, so it is asked again after a pause.
ORDER = {
    "web": ["duckduckgo", "duckduckgo", "brave", "yahoo", "startpage", "mojeek", "wikipedia"],
    "news": ["duckduckgo", "duckduckgo", "yahoo", "bing"],
}
WITHOUT_TIME_RANGE = {"mojeek", "wikipedia"}
CHALLENGE = re.compile("anomaly-modal|captcha", re.IGNORECASE)
WRAPPED = re.compile(r"/RU=(.+?)/R[KS]=")  # a link inside one of Yahoo's redirects
BACKOFF_S = 1.5
REQUEST_S = 5
# No engine is started later than this, and an engine makes two requests at most.
LAST_START_S = 20
MOST_RESULTS = 10
LONGEST_QUERY = 500
LONGEST_SNIPPET = 500


class Unanswered(Exception):
    """An engine gave neither hits nor an honest empty page."""


def describe(found: dict[str, Any]) -> dict[str, Any]:
    hits = found["results"]
    note = f"{len(hits)} result{'s' * (len(hits) != 1)} from {found['engine']}. {found.get('note', '')}"
    return {
        "blocks": [{"type": "links", "links": hits}, {"type": "text", "text": note, "quiet": True}],
        "sources": [web_source(hit, hit, "a search result on ") | {"snippet": True} for hit in hits],
        "brief": "\n".join(hit.get("snippet") or hit["title"] for hit in hits) or "Nothing was found.",
    }


@traits(repeatable=True, describe=describe, examples=examples_of("web_search"))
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
    from ddgs.engines import ENGINES

    query = " ".join(query.split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise ValueError(f"The query must have 1 to {LONGEST_QUERY} characters. Give a few search words.")
    if not 1 <= max_results <= MOST_RESULTS:
        raise ValueError(f"max_results must be from 1 to {MOST_RESULTS}.")
    engines = ENGINES["news" if kind == "news" else "text"]
    last_start = time.monotonic() + LAST_START_S
    failures: dict[str, str] = {}
    empty: list[str] = []
    for name in ORDER[kind]:
        if name not in engines or name in empty or (time_range and name in WITHOUT_TIME_RANGE):
            continue
        if name in failures:
            time.sleep(BACKOFF_S)
        # One empty page may be a block in disguise; two are believed.
        if len(empty) == 2 or time.monotonic() > last_start:
            break
        try:
            if results := ask(engines[name], query, time_range):
                return {"engine": name, "results": results[:max_results]}
            empty.append(name)
        except Unanswered as failure:
            failures[name] = str(failure)
    causes = "; ".join(f"{name}: {why}" for name, why in failures.items() if name not in empty)
    # Wikipedia matches titles only, so its silence says nothing about the web.
    if empty and empty[0] != "wikipedia":
        advice = "Try other words or no time_range." if time_range else "Try fewer or other words."
        unheard = f" Some engines did not answer ({causes})." if causes else ""
        return {"engine": empty[0], "results": [], "note": f"No results. {advice}{unheard}"}
    raise ValueError(
        f"Every search engine is blocked or out of reach ({causes}). "
        "This does not mean that there are no results. Tell the user, or try again in a minute."
    )


def ask(engine_class: Any, query: str, time_range: str | None) -> list[dict[str, str]]:
    from ddgs.exceptions import DDGSException, TimeoutException

    engine = engine_class(proxy=os.environ.get("DDGS_PROXY"), timeout=REQUEST_S)
    send, pages = engine.http_client.request, []

    def watched(*arguments: Any, **options: Any) -> Any:
        try:
            response = send(*arguments, **options)
        except DDGSException as error:
            raise Unanswered(
                "timed out" if isinstance(error, TimeoutException) else "no connection"
            ) from None
        if response.status_code != 200:
            raise Unanswered(f"HTTP {response.status_code}")
        pages.append(response.text)
        return response

    engine.http_client.request = watched
    if engine.name == "bing":
        # ddgs would turn Bing's "3 hours ago" into a date three days ago.
        engine.post_extract_results = list
    if (engine.name, engine.category) == ("yahoo", "news"):
        engine.post_extract_results = keeping_links(engine.post_extract_results)
    try:
        hits = engine.search(query, timelimit=time_range and time_range[0])
    except Unanswered:
        raise
    except Exception:  # each engine's parser fails in its own way on a page that it does not expect
        hits = None
    results = tidy(hits or [], "".join(pages))
    # An empty page repeats the query, which may itself be about captchas.
    if not results and any(CHALLENGE.search(page.replace(query, "")) for page in pages):
        raise Unanswered("asked for proof of being human")
    if hits is None:
        raise Unanswered("unreadable reply")
    return results


def keeping_links(process: Callable[[list[Any]], list[Any]]) -> Callable[[list[Any]], list[Any]]:
    """ddgs would cut the query off a link that Yahoo wrapped, and story.php?id=42 is nothing without it."""

    def keep(hits: list[Any]) -> list[Any]:
        links = [WRAPPED.search(hit.url) for hit in hits]
        for hit, link in zip(process(hits), links, strict=True):
            hit.url = link[1] if link else hit.url
        return hits

    return keep


def tidy(hits: list[Any], page: str) -> list[dict[str, str]]:
    """One result for each web link, in the engine's order."""
    # ddgs decodes links, which breaks those with %20 or %26. The page still has them whole.
    links = [link.replace("&amp;", "&") for link in re.findall(r'https?://[^\s"<>]+', page)]
    links += [unquote(found[1]) for found in map(WRAPPED.search, links) if found]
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
            results.setdefault(
                link, result | {key: hit[key] or "" for key in ("date", "source") if key in hit}
            )
    return list(results.values())


def shorten(snippet: str) -> str:
    """Cut between words, since half a number would be a wrong number."""
    if len(snippet) <= LONGEST_SNIPPET:
        return snippet
    return snippet[:LONGEST_SNIPPET].rsplit(" ", 1)[0] + " …"
