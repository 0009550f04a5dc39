"""Starting the server, either for its owner alone or for the public."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount

from ..providers import provider_for
from ..wiring.config import OwnerConfig, from_environment
from ..wiring.workspace import data_home
from . import scripts
from .browser_config import browser_config
from .hosting.expiry import delete_expired_forever
from .hosting.quotas import Quotas, Rules
from .layout import build_page
from .other_sites import RefuseOtherSites
from .routes import make_api
from .server_state import MAX_REQUEST_BYTES, ServerState
from .theme import make_theme

LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "::1", "[::1]"]
PRIVATE_NETWORKS = "127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"
SIGNAL_POLL_SECONDS = 0.1
MAX_PUBLIC_RUN_TOKENS = 400_000  # unless the owner sets another limit


def launch(config: OwnerConfig, host: str | None, port: int | None, share: bool, public: bool) -> None:
    """Serve the page until the program is interrupted."""
    host = choose_host(host)
    server = make_server_state(config, public or is_reachable_by_others(host, share))
    if is_on_space():
        prepare_for_space()
    if server.keep_days:
        print("Public mode: each visitor has their own data, and your key is rationed.")
        threading.Thread(
            target=delete_expired_forever, args=[server.home, config, server.keep_days], daemon=True
        ).start()
    page = start_server(server, host, port, share)
    with noting_signals() as received:
        warm_up(server)
        if server.is_public:
            shorten_pauses()
        while not received:
            time.sleep(SIGNAL_POLL_SECONDS)
    # The runs end first, while the server can still send their last events to the browsers.
    server.running_tasks.shut_down()
    page.close()


@contextmanager
def noting_signals() -> Iterator[list[int]]:
    """Add Ctrl-C and SIGTERM to a list. As an exception, either could be swallowed by a library's import."""
    received: list[int] = []
    earlier_handlers = {}
    if threading.current_thread() is threading.main_thread():  # no other thread may set a handler
        for number in (signal.SIGINT, signal.SIGTERM):
            earlier_handlers[number] = signal.signal(number, lambda which, _: received.append(which))
    try:
        yield received
    finally:  # so that a second signal ends a shutdown that hangs
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)


def shorten_pauses() -> None:
    """Tune the interpreter, in which one visitor's work would otherwise make all the others wait."""
    # After each read or write, the event loop waits this long for a busy thread. The default is 5 ms.
    sys.setswitchinterval(0.0002)
    # A full garbage collection would scan all that Gradio and the SDK have loaded, which is never freed.
    gc.freeze()


def is_on_space() -> bool:
    """Whether this program is running on a Hugging Face Space."""
    return bool(os.environ.get("SPACE_ID")) or os.environ.get("SYSTEM") == "spaces"


def choose_host(requested: str | None) -> str:
    default = "0.0.0.0" if is_on_space() else "127.0.0.1"
    return requested or os.environ.get("GRADIO_SERVER_NAME") or default


def is_reachable_by_others(host: str, share: bool) -> bool:
    return share or is_on_space() or host not in LOOPBACK_HOSTS


def make_server_state(config: OwnerConfig, public: bool) -> ServerState:
    if not public:
        return ServerState(config, data_home())
    if config.folder:
        raise ValueError(
            "--files would open that folder to every visitor. On a public page, visitors upload their own."
        )
    limits = config.limits.model_copy(update={"tokens": config.limits.tokens or MAX_PUBLIC_RUN_TOKENS})
    quotas = Quotas(from_environment(Rules, {}))
    return ServerState(replace(config, limits=limits), data_home(), quotas, is_on_space())


def prepare_for_space() -> None:
    # A Space's proxy is on a private network. Trusting it lets the quotas see each visitor's own address.
    os.environ.setdefault("FORWARDED_ALLOW_IPS", PRIVATE_NETWORKS)
    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces  # it is installed only on a Space

        # The free tier refuses to start an app that has no GPU function. This one is never called.
        spaces.GPU(lambda: None)


def start_server(server: ServerState, host: str, port: int | None, share: bool = False) -> gr.Blocks:
    """Start serving in a background thread, and return the running Gradio app."""
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
    config = browser_config(server)
    page = build_page(server, config["tools"])
    page.launch(
        server_name=host,
        server_port=port,
        share=share,
        app_kwargs=routes_and_middleware(server),
        head=scripts.head(config),
        theme=make_theme(),
        favicon_path=scripts.STATIC / "icon.svg",
        footer_links=[],
        max_file_size=1,  # disables Gradio's uploads; our own route puts a file in its visitor's folder
        blocked_paths=[str(server.home)],
        enable_monitoring=False,
        run_history=False,  # it would copy every question into the browser's storage
        ssr_mode=False,
        mcp_server=False,
        prevent_thread_lock=True,
    )
    return page


def routes_and_middleware(server: ServerState) -> dict[str, Any]:
    """Return the arguments that add glassloop's routes to the web application that Gradio creates."""
    middleware = [Middleware(RequestBodyLimitMiddleware, max_body_size=MAX_REQUEST_BYTES)]
    if not server.is_public:
        # This stops DNS rebinding, where a web site points its own name at this machine in order to read
        # the owner's conversations.
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK_HOSTS))
        middleware.append(Middleware(RefuseOtherSites))
    routes = [*scripts.mounts(), Mount("/glassloop", make_api(server))]
    return {"routes": routes, "middleware": middleware}


def warm_up(server: ServerState) -> None:
    """Start the tools' workers and import the model's SDK, so that the first question does not wait."""
    server.config.built_ins.warm_up()
    # If the model cannot be used, the first question meets the same error and shows it on the page.
    with suppress(ValueError):
        provider_for(server.offered_models()[0])
