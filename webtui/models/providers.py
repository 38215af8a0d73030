"""Who gives the answers, found without importing an SDK."""

import os
import sys
from pathlib import Path
from typing import Literal

from webtui.config.schema import ModelConfig, Provider
from webtui.core.secrets import secret

ProviderInUse = Provider | Literal["server"]

# The module of each provider's adapter. It is imported on first use, since an SDK takes a second or two.
ADAPTERS = {
    **dict.fromkeys(("server", "anthropic", "vertex", "foundry"), "webtui.models.anthropic_messages"),
    "openai": "webtui.models.chat_completions",
}


def provider_in_use(config: ModelConfig) -> ProviderInUse:
    """`server` is the Messages API at `model.base_url`. It is never `auto`."""
    if config.provider not in ("auto", "anthropic"):
        return config.provider
    if config.base_url:
        return "server"
    return "anthropic" if config.provider == "anthropic" or anthropic_credentials(config) else "local"


def anthropic_credentials(config: ModelConfig) -> str | None:
    """The name of the first source of credentials that is present, in the SDK's order."""
    for variable in (config.api_key_env, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE"):
        if secret(variable):
            return variable
    has_identity = secret("ANTHROPIC_IDENTITY_TOKEN") or secret("ANTHROPIC_IDENTITY_TOKEN_FILE")
    if has_identity and secret("ANTHROPIC_FEDERATION_RULE_ID") and secret("ANTHROPIC_ORGANIZATION_ID"):
        return "identity federation"
    usual = r"%APPDATA%\Anthropic" if sys.platform == "win32" else "~/.config/anthropic"
    folder = Path(secret("ANTHROPIC_CONFIG_DIR") or os.path.expandvars(os.path.expanduser(usual)))
    if any(os.path.isfile(folder / name) for name in ("active_config", "configs/default.json")):
        return f"the profile in {folder}"
    return None
