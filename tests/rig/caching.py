"""How much of a prompt repeats the one before, and what a provider's cache makes of that."""

import json
from datetime import timedelta

from kodama.llm.prompt import estimate_tokens

_LEAST_TOKENS = 1024
_KEPT_FOR = timedelta(minutes=30)


def prefixes(asked):
    """The whole prompt as a provider reads it, schema first, and each start of it that is marked for caching."""
    text, marked = json.dumps(asked.schema, ensure_ascii=False), []
    for message in asked.messages:
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            text += f"\n<{message['role']}>\n{part.get('text', '')}"
            marked += [text] * ("prompt_cache_breakpoint" in part)
    return text, marked


def shares(before, asked):
    """The share of tokens that are the same as before, and the share up to a mark that both requests carry."""
    (earlier, marked_before), (whole, marked) = prefixes(before), prefixes(asked)
    reused = max(set(marked) & set(marked_before), key=len, default="")
    differing = (at for at, (old, new) in enumerate(zip(earlier, whole, strict=False)) if old != new)
    same = whole[: next(differing, len(earlier))]
    return estimate_tokens(same) / estimate_tokens(whole), estimate_tokens(reused) / estimate_tokens(whole)


class PromptCache:
    """OpenAI's explicit cache, read strictly: only a mark in this request can find what an earlier one wrote."""

    def __init__(self, clock, count=estimate_tokens):
        self._clock, self._count = clock, count
        self._until = {}

    def usage(self, asked, answer):
        now, (whole, marked) = self._clock.now(), prefixes(asked)
        self._until = {key: until for key, until in self._until.items() if until > now}
        sizes = {(asked.model, asked.body.get("prompt_cache_key"), start): self._count(start) for start in marked}
        sizes = {key: size for key, size in sizes.items() if size >= _LEAST_TOKENS}
        cached = max((size for key, size in sizes.items() if key in self._until), default=0)
        self._until |= dict.fromkeys(sizes, now + _KEPT_FOR)
        details = {"cached_tokens": cached, "cache_write_tokens": max(sizes.values(), default=0) - cached}
        written = self._count(json.dumps(answer, ensure_ascii=False))
        return {"prompt_tokens": self._count(whole), "completion_tokens": written, "prompt_tokens_details": details}
