"""What a form gets back. The page stays as it is until `done`, so a mistake never costs what was typed."""

from flask import flash, render_template, request

from kodama.pages.viewer import viewer

Answer = dict[str, object]


def done(news: str, /, *, go: str = "", undo: str = "", **values: object) -> Answer:
    """Load the page again, or go elsewhere, and show the news there. It travels in a cookie: no private text."""
    flash(viewer().say(news, **values), undo)
    return {"go": go}


def show(template: str, /, **context: object) -> Answer:
    """Fill the form's output."""
    return {"html": render_template(template, **context)}


def typed(field: str) -> str:
    """Browsers send every line break as CR LF."""
    return request.form.get(field, "").replace("\r\n", "\n")
