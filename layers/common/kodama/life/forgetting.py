"""What forgetting removes from a companion's inner life."""

from kodama.app import App


def forget_derived(app: App, scope: str, forgotten: frozenset[str]) -> None:
    pass
