"""Waiting for a search index that a large import has left to the background."""

from kodama.memory import index_loader, index_publisher
from kodama.pieces import store as pieces
from kodama_cli.options import Invocation


def finish_indexes(invocation: Invocation, account: str) -> None:
    """The local stack works only while a command runs, so a short one would never see the job end."""
    app = invocation.app
    for scope in invocation.context(account).scopes:
        if pieces.is_under_way(app, index_loader.BUILD, scope) and not index_loader.current(app, scope).is_whole:
            invocation.echo("recall.finishing_index", err=True)
            index_publisher.publish_whole(app, scope)
