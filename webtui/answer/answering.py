"""Choosing the answerer, and falling back on the local one when a model fails."""

from msgspec.structs import replace

from webtui.answer.inquiry import Answerer, Inquiry
from webtui.answer.keyless import KeylessAnswerer
from webtui.core.answer import Answer, Source
from webtui.core.errors import ModelFailed, WebtuiError
from webtui.models.providers import provider_in_use

FALLBACK_LABEL = "*The model failed, so this is the local answer: excerpts chosen without it.*"


async def give_answer(inquiry: Inquiry, question: str, page: Source | None = None) -> None:
    """Put the answer in the journal: about `page` if there is one, or else from research."""

    async def answer_by(answerer: Answerer) -> Answer:
        return await (answerer.about_page(question, page) if page else answerer.research(question))

    journal, keyless = inquiry.journal, KeylessAnswerer(inquiry)
    if inquiry.offline or provider_in_use(inquiry.config.model) == "local":
        journal.answer = await answer_by(keyless)
        return

    from webtui.answer.research import ModelAnswerer

    try:
        journal.answer = await answer_by(ModelAnswerer(inquiry))
    except ModelFailed:
        sources = inquiry.tried()
        was_read = any(source.reading for source in sources)
        try:
            local = await (keyless.from_sources(question, sources) if was_read else answer_by(keyless))
            journal.answer = replace(local, text=f"{FALLBACK_LABEL}\n\n{local.text}")
        except WebtuiError as error:
            journal.note(f"there is no local answer either: {error}")
        raise
