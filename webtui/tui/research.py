"""The current thread and the running jobs. This is the app's only way to the engine."""

from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from msgspec.structs import replace

from webtui.background.threads import in_thread
from webtui.config.settings import Settings
from webtui.core.errors import ConfigError, Failure
from webtui.core.events import Approver, Done, Event, Results
from webtui.core.outcome import Thread
from webtui.core.secrets import without_credentials
from webtui.core.url import Url, absolute_url, shown_url
from webtui.engine.requests import Ask, Fetch
from webtui.render.layout import lay_out
from webtui.render.parse import parse
from webtui.tui.job import Job

if TYPE_CHECKING:
    from webtui.engine.engine import Engine


class Research:
    def __init__(
        self, settings: Settings, approver: Approver, changed: Callable[[], object], offline: bool
    ) -> None:
        self.changed = changed
        """Redraws the panes. While jobs run, the screen also does that by the clock."""
        self.offline = offline
        self.thread = Thread()
        self.turns: list[Job] = []
        self.turn: Job | None = None
        """The one on screen."""
        self.running: list[Job] = []
        self._settings, self._approver = settings, approver
        self._plain_origins: set[str] = set()
        """Those that the person chose to read over http. The choice lasts until the app ends."""

    @cached_property
    def engine(self) -> "Engine":
        from webtui.engine.engine import Engine  # too slow for the first frame

        return Engine(self._settings, self._approver, interactive=True)

    @property
    def _is_started(self) -> bool:
        return "engine" in vars(self)

    @property
    def settings(self) -> Settings:
        return self.engine.settings if self._is_started else self._settings

    @property
    def agent(self) -> str:
        return self.engine.agent if self._is_started else self._settings.agent

    async def warm_up(self) -> None:
        """Load what the first answer needs while the person types, so that its arrival stalls no key."""

        def load() -> None:
            for module in ("webtui.engine.engine", "webtui.web.transport.http"):
                import_module(module)
            lay_out(parse("```python\n1\n```"), 80)

        await in_thread(load)

    async def close(self) -> None:
        self.changed = lambda: None
        if self._is_started:
            await self.engine.close()

    def use_thread(self, thread: Thread) -> None:
        """Jobs of the thread before go on, and are saved to it."""
        self.thread = thread
        self.turns = [Job.saved(outcome) for outcome in thread.turns]
        self.turn = self.turns[-1] if self.turns else None
        self.changed()

    def ask(self, request: Ask) -> Job:
        request = replace(request, offline=self.offline)
        job = Job(without_credentials(request.question))
        job.cancel = self.engine.ask(request, self._listener(job), self.thread).cancel
        return self._add(job)

    def fetch(self, request: Fetch) -> Job:
        """With a prompt it is a turn of the thread. Without one, the page is for the person to read."""
        if not request.prompt and not request.mode:
            request = replace(request, mode="full")
        job = Job(without_credentials(request.prompt), shown_url(request.url), request)
        url = absolute_url(job.url)
        request = replace(
            request,
            allow_http=bool(url and url.origin in self._plain_origins),
            offline=self.offline,
            refresh=request.refresh and not self.offline,
        )
        job.cancel = self.engine.fetch(request, self._listener(job), self.thread).cancel
        return self._add(job)

    def follow(self, url: str, referrer: str = "") -> Job:
        """Fetch a URL that the person chose but did not type: a link on `referrer`, or a result."""
        return self.fetch(Fetch(url, given_by="page" if referrer else "other", referrer=referrer))

    def follow_redirect(self, job: Job, source_url: str, location: str) -> Job:
        request = job.request or Fetch("")
        following = self.fetch(replace(request, url=location, given_by="page", referrer=source_url))
        following.redirects = job.redirects + 1
        return following

    def read_over_http(self, job: Job, url: Url) -> Job:
        plain = replace(url, scheme="http")
        self._plain_origins.add(plain.origin)
        return self.fetch(replace(job.request or Fetch("", given_by="other"), url=str(plain)))

    def reload(self, job: Job, url: str) -> Job:
        request = job.request or Fetch(url, given_by="other")
        return self.fetch(replace(request, prompt="", mode=None, refresh=True))

    def refusal(self, url: str) -> Failure | None:
        """Why the rules now forbid a page that was read earlier."""
        try:
            return self.engine.refusal(url)
        except ConfigError as error:  # the agent has gone from the config
            return error.failure

    def hides(self, url: str) -> bool:
        """Whether a result is from a site that was denied after the search."""
        policy, parsed = self.settings.policies.get(self.agent), absolute_url(url)
        return bool(policy and parsed and policy.for_fetch(parsed).denies_site)

    def _add(self, job: Job) -> Job:
        self.running.append(job)
        if job.question:
            self.turns.append(job)
            self.turn = job
        self.changed()
        return job

    def _listener(self, job: Job) -> Callable[[Event], None]:
        def listen(event: Event) -> None:
            job.apply(event)
            if isinstance(event, Done):
                self.running.remove(job)
            if isinstance(event, Done | Results):
                self.changed()

        return listen
