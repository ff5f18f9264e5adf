"""Stand-ins with the ways of particular providers, as their documentation and users' reports give them."""

from flask import Response, request

from kodama.llm.prompt import estimate_tokens
from kodama_cli.standins.model import ModelRequest, Scripted, error, error_response
from kodama_cli.standins.server import answer
from tests.standins.model import FullModel

_FREE_REQUESTS = "Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests"
# Gemini's errors come in a list, and all three of these are 429s.
_GEMINI_LIMITS = {
    "day": (f"{_FREE_REQUESTS}, limit: 20", "GenerateRequestsPerDayPerProjectPerModel-FreeTier"),
    "minute": (f"{_FREE_REQUESTS}, limit: 5", "GenerateRequestsPerMinutePerProjectPerModel-FreeTier"),
    "credit": ("Your prepayment credits are depleted. Please go to AI Studio to manage your billing.", ""),
}
_THOUGHT_TOKENS = 1500


class Gemini(FullModel):
    def __init__(self):
        super().__init__()
        self.limit = ""
        """The one that has been reached: day, minute or credit."""
        self.prohibited = lambda _request: False
        """Whether its filter stops a request."""

    def _chat(self) -> Response:
        asked = ModelRequest(request.get_json())
        if self.limit:
            message, quota = _GEMINI_LIMITS[self.limit]
            details = [{"violations": [{"quotaId": quota}]}]
            return answer([{"error": {"message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}], 429)
        if "store" in asked.body:
            return answer([{"error": {"message": 'Unknown name "store": Cannot find field.'}}], 400)
        if self.prohibited(asked):
            self.requests.append(asked)
            return answer({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]})
        return super()._chat()


class Claude(FullModel):
    def __init__(self):
        super().__init__()
        self.key_has_a_workspace = True
        self.limit_is_spent = False

    def _chat(self) -> Response:
        if not self.key_has_a_workspace and "anthropic-workspace-id" not in request.headers:
            message = "This API key is not scoped to a workspace, so include the anthropic-workspace-id header."
        elif self.limit_is_spent:
            message = "You have reached your specified API usage limits. You will regain access on 2027-02-01."
        else:
            return super()._chat()
        return error_response(error(400, "invalid_request_error", message))


class RestrictedOpenAi(FullModel):
    """OpenAI, as a restricted key meets it."""

    def __init__(self):
        super().__init__()
        self.scopes = {"model.request"}
        self.flask.before_request(self._check_scope)

    def _check_scope(self) -> Response | None:
        scope = "api.model.read" if request.path.startswith("/v1/models") else "model.request"
        message = f"You have insufficient permissions for this operation. Missing scopes: {scope}."
        status = 403 if request.method == "GET" else 401
        return None if scope in self.scopes else error_response(error(status, "invalid_request_error", message))


class Ollama(FullModel):
    """It thinks unless told not to, and silently cuts a prompt down to its context."""

    def __init__(self):
        super().__init__()
        self.context = 4096
        self.can_stop_thinking = True
        self.respond = self._think

    def _think(self, asked: ModelRequest) -> Scripted:
        usage = {"prompt_tokens": min(estimate_tokens(asked.text), self.context), "completion_tokens": 20}
        thinks = not (self.can_stop_thinking and asked.body.get("reasoning_effort") == "none")
        if thinks and asked.body["max_tokens"] <= _THOUGHT_TOKENS:
            return Scripted("", finish_reason="length", usage=usage)
        return Scripted(usage=usage)
