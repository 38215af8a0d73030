"""Routes that make a `Model` speak Chat Completions, for the real SDK to talk to."""

import json

CHAT_MODEL = "local-model"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def chunk(finish_reason=None, **delta):
    return {"model": CHAT_MODEL, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def stream(*chunks):
    return "".join(f"data: {each if isinstance(each, str) else json.dumps(each)}\n\n" for each in chunks)


def sends(*chunks):
    """A route that streams exactly these chunks."""
    return lambda exchange: exchange.reply(stream(*chunks), content_type="text/event-stream")


def streams(*deltas, finish_reason="stop", usage=USAGE):
    """A whole reply. A plain string is a piece of text."""
    chunks = [chunk(content=each) if isinstance(each, str) else chunk(**each) for each in deltas]
    counts = [{"choices": [], "usage": usage}] if usage else []
    return sends(*chunks, chunk(finish_reason), *counts, "[DONE]")


def calling(name=None, arguments="", **others):
    """A delta with one tool call, or a fragment of one."""
    function = {"arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return {"tool_calls": [{"function": function | ({"name": name} if name else {}), **others}]}


def refuses(status, message, headers=None, **others):
    return lambda exchange: exchange.reply({"error": {"message": message, **others}}, status, headers=headers)
