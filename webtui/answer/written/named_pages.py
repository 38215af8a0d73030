"""The pages whose URLs the person typed in the question, which are read before anything else."""

from webtui.answer.written.material import Material
from webtui.answer.written.page_model import consult, side_by_side
from webtui.answer.written.prompts import MAX_FETCHES
from webtui.answer.written.writer import Writer
from webtui.core.errors import ModelFailed, WebtuiError
from webtui.core.url import Url
from webtui.models.failures import CallFailed


def named_urls(writer: Writer) -> tuple[Url, ...]:
    if len(writer.question.urls) > MAX_FETCHES:
        writer.journal.note(f"only the first {MAX_FETCHES} URLs of the question were read")
    return writer.question.urls[:MAX_FETCHES]


async def consult_named(writer: Writer) -> list[Material]:
    """The reader's answer from each. For one that cannot be read, the material says so and has no source."""
    question = writer.question
    errors: list[WebtuiError] = []

    async def one(url: Url) -> Material:
        try:
            whole = question.is_about_whole_page
            return await consult(writer, url, writer.asked(writer.room), whole, terms=question.query)
        except WebtuiError as error:
            is_out_of_money = isinstance(error, CallFailed) and error.kind == "budget"
            if isinstance(error, ModelFailed) and not is_out_of_money:
                raise
            errors.append(error)
            writer.journal.note(f"{url.address} was not read. {error} {error.failure.hint}")
            return Material("A page that the question names could not be read:", f"{url.address}\n{error}")

    material = await side_by_side(map(one, named_urls(writer)))
    # No search can stand in for the page that was to be summarised.
    if errors and len(errors) == len(material) and (question.wants_summary or not question.query):
        raise errors[0]
    return material
