"""Trying the configured models with one short call each, for `doctor`."""

from msgspec import Struct

from webtui.config.schema import Config
from webtui.core.errors import WebtuiError
from webtui.core.journal import Journal
from webtui.models.providers import anthropic_credentials, provider_in_use
from webtui.models.request import Request
from webtui.models.service import Models

_PROVIDER_NEEDS = {
    "vertex": "Vertex needs the [vertex] extra, CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID and a login.",
    "foundry": "Foundry needs ANTHROPIC_FOUNDRY_API_KEY and ANTHROPIC_FOUNDRY_RESOURCE.",
}


class Probe(Struct, frozen=True):
    model: str
    works: bool
    text: str
    hint: str = ""


def destination(config: Config) -> str:
    """Where prompts go, and which credentials go with them."""
    model, provider = config.model, provider_in_use(config.model)
    if model.base_url or provider != "anthropic":
        key = model.api_key_env or ("none" if model.base_url else "the provider's own variables")
    else:
        key = anthropic_credentials(model) or "none"
    return f"from {model.base_url or provider}; credentials: {key}"


async def probe_models(config: Config) -> list[Probe]:
    models, probes = Models(), []
    for name in dict.fromkeys((config.model.main, config.model.reader)):
        request = Request("reader", name, "", [{"role": "user", "content": "Say OK."}])
        try:
            await models.reply(config.model, Journal(), "", request)
            probes.append(Probe(name, True, "it answers"))
        except WebtuiError as error:
            hint = _PROVIDER_NEEDS.get(provider_in_use(config.model), error.failure.hint)
            probes.append(Probe(name, False, str(error), hint))
    await models.close()
    return probes
