"""Trying the configured models with one short call each, for `doctor`."""

from msgspec import Struct
from msgspec.structs import replace

from webtui.config.schema import Config
from webtui.core.errors import WebtuiError
from webtui.core.journal import Journal
from webtui.core.secrets import without_credentials
from webtui.models.failures import CallFailed
from webtui.models.messages import ModelRequest, Tool, UserMessage
from webtui.models.providers import anthropic_credentials, provider_in_use
from webtui.models.service import Models

_PROVIDER_NEEDS = {
    "vertex": "Vertex needs the [vertex] extra, CLOUD_ML_REGION, ANTHROPIC_VERTEX_PROJECT_ID and a login.",
    "foundry": "Foundry needs ANTHROPIC_FOUNDRY_API_KEY and ANTHROPIC_FOUNDRY_RESOURCE.",
}
_TOOL = Tool(
    "look_up",
    "Look a word up.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)


class Probe(Struct, frozen=True):
    model: str
    works: bool
    text: str
    hint: str = ""


def destination(config: Config) -> str:
    """Where prompts go, and which credentials go with them."""
    model, provider = config.model, provider_in_use(config.model)
    if model.base_url:
        return f"from {without_credentials(model.base_url)}; credentials: {model.api_key_env or 'none'}"
    usual = {"anthropic": anthropic_credentials(model) or "none", "openai": "OPENAI_API_KEY"}
    key = model.api_key_env or usual.get(provider, "the provider's own variables")
    return f"from {provider}; credentials: {key}"


async def probe_models(config: Config) -> list[Probe]:
    models = Models()
    try:
        return [
            await _probe(config, models, name)
            for name in dict.fromkeys((config.model.main, config.model.reader))
        ]
    finally:
        await models.close()


async def _probe(config: Config, models: Models, name: str) -> Probe:
    """The main model is offered a tool, as it is for a question."""
    request = ModelRequest("reader", name, "", (UserMessage("Say OK."),))
    text = "it answers"
    try:
        try:
            tools = (_TOOL,) if name == config.model.main else ()
            await models.reply(config, Journal(), "", replace(request, tools=tools))
        except CallFailed as error:
            if error.kind != "tools":
                raise
            await models.reply(config, Journal(), "", request)
            text = "it answers, but refuses tools, so the normal depth falls back on quick"
    except WebtuiError as error:
        hint = _PROVIDER_NEEDS.get(provider_in_use(config.model), error.failure.hint)
        return Probe(name, False, str(error), hint)
    is_unsized = config.model.base_url and not config.model.context_tokens
    return Probe(name, True, text, "If its context is small, set model.context_tokens." if is_unsized else "")
