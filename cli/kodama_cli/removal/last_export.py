"""Exports a table and a bucket without their stack, which may be gone."""

from pathlib import Path

from kodama.host import Host
from kodama.runtime.wiring import app_on
from kodama.texts import Language, Problem
from kodama_cli.archive.exporting import export_to
from kodama_cli.aws_account import AwsAccount
from kodama_cli.removal.remains import Data, parameter


def export_data(account: AwsAccount, name: str, data: Data, folder: Path, language: Language) -> dict[str, object]:
    """Gives the export's counts. Raises a Problem unless everything is in it."""
    variables = {
        "KODAMA_TABLE": data.table,
        "KODAMA_BUCKET": data.bucket,
        "KODAMA_SECRETS": parameter(name, "services"),
        "KODAMA_QUEUE_URL": "",
    }
    app = app_on(Host(variables, account.client))
    try:
        report = export_to(folder, app, language)
    finally:
        app.host.executor.shutdown(wait=False, cancel_futures=True)
    if report["unreadable"]:
        raise Problem("removal.export_incomplete", count=len(report["unreadable"]))
    return report
