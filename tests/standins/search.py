from html import escape

from flask import Response

from kodama_cli.standins.search import SearchStandIn
from tests.standins.scripted import Recorded


class SearchAndFeed(Recorded, SearchStandIn):
    def __init__(self):
        super().__init__()
        self.feed = []
        self.flask.get("/feed")(self._feed)

    @property
    def feed_url(self):
        return f"{self.url}/feed"

    def _feed(self) -> Response:
        tags = {"title": "title", "link": "url", "description": "content"}
        items = ("".join(f"<{tag}>{escape(page[name])}</{tag}>" for tag, name in tags.items()) for page in self.feed)
        channel = "".join(f"<item>{item}</item>" for item in items)
        return Response(f'<rss version="2.0"><channel>{channel}</channel></rss>', mimetype="application/rss+xml")
