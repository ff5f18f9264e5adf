"""A stand-in for Tavily. Its pages are made up from the query's own words."""

from collections.abc import Callable

from flask import Response, request

from kodama.ids import digest
from kodama_cli.standins.server import StandIn, answer

Page = dict[str, str]
_KEY = "stand-in-search-key"
_ANGLES = ("a field guide", "questions and answers", "a museum's notes")


def made_up_pages(query: str) -> list[Page]:
    return [
        {
            "title": f"{query}: {angle}",
            "url": f"https://pages.example/{digest(query, angle, length=8)}",
            "content": f"This made-up page is {angle} on {query}. It stands in for a real one.",
        }
        for angle in _ANGLES
    ]


class SearchStandIn(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.queries: list[str] = []
        """Those that were answered, at a credit each."""
        self.credits = 1000
        self.pages: Callable[[str], list[Page]] = made_up_pages
        self.flask.post("/search")(self._search)

    def environ(self) -> dict[str, str]:
        return {"TAVILY_API_KEY": _KEY, "KODAMA_TAVILY_API_URL": self.url}

    def _search(self) -> Response:
        body = request.get_json()
        query = body.get("query", "")
        if request.headers.get("Authorization") != f"Bearer {_KEY}":
            return _refusal(401, "The API key is missing or wrong.")
        if not 0 < len(query) <= 400 or ("country" in body and body.get("topic", "general") != "general"):
            return _refusal(400, "The request is not valid.")
        if len(self.queries) >= self.credits:
            return _refusal(432, "The plan's limit has been reached.")
        self.queries.append(query)
        return answer({"query": query, "results": self.pages(query)[: body.get("max_results", 10)]})


def _refusal(status: int, error: str) -> Response:
    return answer({"detail": {"error": error}}, status)
