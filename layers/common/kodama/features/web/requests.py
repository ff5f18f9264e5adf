"""The pages, asked for in words."""

from kodama.chat.context import Requests
from kodama.features.web.commands import web

REQUESTS: Requests = {
    "web": lambda ctx, _: web(ctx, ""),
    "web_off": lambda ctx, _: web(ctx, "off"),
}
