"""Flow tests run on moto, unless they are marked `@pytest.mark.sqlite(reason="…")`."""

import pytest

from kodama_cli.local.backend import SqliteBackend


@pytest.fixture(autouse=True)
def backend(request, monkeypatch):
    if marker := request.node.get_closest_marker("sqlite"):
        assert marker.kwargs.get("reason"), "say why this flow can't run on moto: @pytest.mark.sqlite(reason=…)"
        yield "sqlite"
        return
    chosen = request.config.getoption("--flows-on")
    if chosen == "moto":
        monkeypatch.setattr(SqliteBackend, "__init__", lambda *_: pytest.fail("an unmarked flow opened a SQLite stack"))
    yield chosen
    assert "new_stack" in request.fixturenames, "a flow that makes its own stack needs @pytest.mark.sqlite(reason=…)"
