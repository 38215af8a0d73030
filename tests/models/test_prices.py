import pytest

from webtui.core.answer import Usage
from webtui.core.journal import Journal
from webtui.engine.formats import usage_line
from webtui.models.prices import cost


def test_each_model_has_its_own_price_and_an_unknown_one_is_not_zero():
    journal = Journal()
    for model in ("claude-sonnet-5-6", "claude-haiku-5-5", "smol", "claude-sonnet-5-6"):
        journal.used(model, Usage(50_000, 1000, 0, cost(model, 50_000, 1000, 0)))
    assert [usage_line(*each) for each in journal.outcome().usage.items()] == [
        "claude-sonnet-5-6: 100,000 tokens in, 2,000 out, $0.2200",
        "claude-haiku-5-5: 50,000 tokens in, 1,000 out, $0.0055",
        "smol: 50,000 tokens in, 1,000 out, price unknown",
    ]


def test_a_long_prompt_costs_haiku_five_times_as_much():
    assert cost("claude-haiku-5-5", 200_000, 0, 0) == pytest.approx(0.1)
