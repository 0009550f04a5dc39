"""Starting the server, for its owner alone or for the public."""

import gc
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount

from ..providers import provider_for
from ..wiring.config import OwnerConfig, from_environment
from ..wiring.workspace import data_home
from . import look, page, scripts
from .about import describe
from .public import Quota, Rules, expire
from .routes import api
from .site import LARGEST_UPLOAD, Site

LOOPBACK = ["127.0.0.1", "localhost", "::1", "[::1]"]
PUBLIC_RUN_TOKENS = 400_000
PRIVATE_NETWORKS = "127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"


def launch(config: OwnerConfig, host: str | None, port: int | None, share: bool, public: bool) -> None:
    """Serve until interrupted."""
    gc.set_threshold(20_000, 3, 3)  # few collections, but full ones often enough to keep memory level
    sys.setswitchinterval(0.0002)  # beside a busy thread, the event loop waits this long after each read
    host = choose_host(host)
    site = make_site(config, public or is_reachable(host, share))
    if on_space():
        fit_space()
    if site.quota:
        print("Public mode: each visitor has their own data, and your key is rationed.")
        threading.Thread(target=keep_expiring, args=[site.home, site.quota.rules], daemon=True).start()
    served = serve(site, host, port, share)
    config.built_ins.warm_up()
    with suppress(ValueError):  # the first question will meet the same refusal, and show it
        provider_for(site.offered()[0])  # imports the SDK now, so that the first question need not
    gc.freeze()  # what is loaded by now stays, and scanning it would pause every visitor
    served.block_thread()


def on_space() -> bool:
    return bool(os.environ.get("SPACE_ID")) or os.environ.get("SYSTEM") == "spaces"


def choose_host(given: str | None) -> str:
    return given or os.environ.get("GRADIO_SERVER_NAME") or ("0.0.0.0" if on_space() else LOOPBACK[0])


def is_reachable(host: str, share: bool) -> bool:
    return share or on_space() or host not in LOOPBACK


def make_site(config: OwnerConfig, public: bool) -> Site:
    if not public:
        return Site(config, data_home())
    if config.folder:
        raise ValueError(
            "--files would open that folder to every visitor. On a public page, visitors upload their own."
        )
    limits = config.limits.model_copy(update={"tokens": config.limits.tokens or PUBLIC_RUN_TOKENS})
    return Site(replace(config, limits=limits), data_home(), Quota(from_environment(Rules, {})))


def serve(site: Site, host: str, port: int | None, share: bool = False) -> gr.Blocks:
    os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
    about = describe(site)
    blocks = page.build(site, about)
    blocks.launch(
        server_name=host,
        server_port=port,
        share=share,
        app_kwargs=server_options(site),
        head=scripts.head(about),
        theme=look.theme(),
        favicon_path=scripts.STATIC / "icon.svg",
        footer_links=[],
        max_file_size=1,  # uploads have a route of their own, which knows whose they are
        blocked_paths=[str(site.home)],
        enable_monitoring=False,
        run_history=False,  # it would copy every question into the browser's storage
        ssr_mode=False,
        mcp_server=False,
        prevent_thread_lock=True,
    )
    return blocks


def server_options(site: Site) -> dict[str, Any]:
    middleware = [Middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_UPLOAD)]
    if not site.quota:
        # Otherwise a web page could point its own name at this machine, and read the owner's conversations.
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK))
    return {"routes": [*scripts.mounts(), Mount("/glassloop", api(site))], "middleware": middleware}


def keep_expiring(home: Path, rules: Rules) -> None:
    while True:
        for folder in ("visitors", "links"):
            expire(home / folder, rules.keep_days)
        time.sleep(3600)


def fit_space() -> None:
    # A Space's proxy is on a private network. Trusting it lets quotas see each visitor's own address.
    os.environ.setdefault("FORWARDED_ALLOW_IPS", PRIVATE_NETWORKS)
    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces

        # The free tier refuses to start an app that has no GPU function. This one is never called.
        spaces.GPU(lambda: None)
