"""Finding out what works: the files, the proxy, each search back end and each model."""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from webtui.config import folders
from webtui.config.settings import Settings
from webtui.core.errors import WebtuiError
from webtui.core.text import counted
from webtui.core.url import parse_url
from webtui.engine.engine import Engine
from webtui.engine.requests import Search
from webtui.engine.services import search_services
from webtui.models.probe import destination, probe_models
from webtui.models.providers import provider_in_use
from webtui.store.cache import Cache
from webtui.store.database import Store
from webtui.store.library import Library
from webtui.web.search.choice import backend_names
from webtui.web.transport.http import tls_context
from webtui.web.transport.proxies import proxy_for

TEST_QUERY = "python"


class Finding(Struct, frozen=True):
    state: Literal["ok", "problem", "untried"]
    subject: str
    text: str
    hint: str = ""


async def examine(settings: Settings, offline: bool) -> list[Finding]:
    places = dict(zip(backend_names(settings.config), search_services(settings.config), strict=True))
    searches = [_backend(settings, name, place, offline) for name, place in places.items()]
    *backends, models = await asyncio.gather(*searches, _models(settings, offline))
    return [*_machine(settings), *(finding for each in (*backends, models) for finding in each)]


def _machine(settings: Settings) -> Iterator[Finding]:
    if settings.path.exists():
        yield Finding("ok", "config", str(settings.path))
    else:
        yield Finding("ok", "config", f"the defaults; `webtui config init` writes {settings.path}")
    policy = settings.policy(settings.agent)
    rules = counted(len(policy.rules), "rule")
    yield Finding("ok", "agent", f"{policy.agent}, with {rules} and default {policy.default}")
    admin_policy = folders.ADMIN_POLICY
    yield Finding("ok", "administrator's policy", str(admin_policy) if admin_policy.exists() else "none")

    def cache() -> str:
        with closing(Cache(settings.folders.cache_file, settings.config.cache.max_megabytes)) as pages:
            pages.forget("")  # a write that changes nothing
            return f"{counted(pages.info().entries, 'URL')} in {pages.path}"

    def store() -> str:
        with closing(Store(settings.folders.store_file)) as file:
            return f"{counted(Library(file).size(), 'library page')} in {file.path}"

    def proxy() -> str:
        found = {scheme: proxy_for(parse_url(f"{scheme}://example.com")) for scheme in ("https", "http")}
        used = ", ".join(f"{each.url} for {scheme}" for scheme, each in found.items() if each)
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        return f"{used}, except {exempt}" if used and exempt else used or "none"

    def certificates() -> str:
        tls_context()
        return os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR") or "the bundled authorities"

    checks: list[Callable[[], str]] = [cache, store, proxy, certificates]
    for check in checks:
        try:
            yield Finding("ok", check.__name__, check())
        except WebtuiError as error:
            yield Finding("problem", check.__name__, str(error), error.failure.hint)


async def _backend(settings: Settings, name: str, place: str, offline: bool) -> list[Finding]:
    subject = f"search with {place}"
    decision = settings.policy(settings.agent).for_search()
    if decision.effect != "allow":
        return [Finding("untried", subject, decision.reason)]
    if name == "anthropic" or (offline and name != "library"):
        return [Finding("untried", subject, "offline" if offline else "each search is billed")]
    alone = replace(settings.config, search=replace(settings.config.search, backends=name))
    engine = Engine(replace(settings, config=alone))
    outcome = await engine.search(Search(TEST_QUERY, limit=1)).outcome()
    await engine.close()
    if outcome.failure:
        return [Finding("problem", subject, outcome.failure.message, outcome.failure.hint)]
    return [Finding("ok", subject, "; ".join(outcome.notes) or "it answers")]


async def _models(settings: Settings, offline: bool) -> list[Finding]:
    config = settings.config.model
    provider = provider_in_use(config)
    if provider == "local":
        hint = "" if config.provider == "local" else "Set ANTHROPIC_API_KEY to have Claude write the answers."
        return [Finding("ok", "answers", "local excerpts, with no model", hint)]
    findings = [Finding("ok", "answers", destination(settings.config))]
    if offline:
        return findings + [
            Finding("untried", name, "offline") for name in dict.fromkeys((config.main, config.reader))
        ]
    probes = await probe_models(settings.config)
    return findings + [
        Finding("ok" if each.works else "problem", each.model, each.text, each.hint) for each in probes
    ]
