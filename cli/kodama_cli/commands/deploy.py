"""`kodama deploy`, which `make deploy` runs."""

from collections.abc import Sequence
from pathlib import Path

import click

from kodama.texts import Problem
from kodama_cli import dialogs
from kodama_cli.deploying.samconfig import SamConfig
from kodama_cli.deploying.steps import Deployment, Destination
from kodama_cli.deploying.workspace import workspace_for
from kodama_cli.local.template import ROOT
from kodama_cli.options import Invocation, pass_invocation
from kodama_cli.setup.model import PROVIDERS


@click.command("deploy", context_settings={"ignore_unknown_options": True})
@click.option("--stack-name", default="", metavar="NAME", help="By default, the saved one, or kodama.")
@click.option("--region", default="", metavar="REGION", help="Such as ap-northeast-1.")
@click.option("--profile", default="", metavar="NAME", help="The AWS profile to sign in with.")
@click.option("--provider", type=click.Choice(PROVIDERS), help="The model's provider.")
@click.option("--no-input", is_flag=True, help="Ask nothing, and take keys from the environment or .env.")
@click.option("--config-file", default="samconfig.toml", metavar="FILE", help="SAM's settings, within the clone.")
@click.option("--config-env", default="default", metavar="NAME", help="The environment within that file.")
@click.argument("for_sam", nargs=-1, type=click.UNPROCESSED, metavar="[SAM OPTIONS]")
@pass_invocation
def command(
    invocation: Invocation,
    stack_name: str,
    region: str,
    profile: str,
    provider: str | None,
    no_input: bool,
    config_file: str,
    config_env: str,
    for_sam: Sequence[str],
) -> None:
    """Put this clone on AWS, or upgrade what is there, and then run setup. It can be stopped and run again.

    The first time, it asks for a language, a region and a model, and saves the answers in samconfig.toml.
    Delete that file to be asked again. --stack-name, --region and --profile are saved there too.
    Other options go to `sam deploy`.

    \b
    Examples:
      kodama deploy
      kodama deploy --no-input --region ap-northeast-1 --provider bedrock
      kodama deploy --parameter-overrides AlarmEmail=me@example.com
    """
    if invocation.data:
        raise click.UsageError("Deploying doesn't use the local stack. Leave out --data.")
    if not (ROOT / "layers").is_dir():
        raise Problem("deploy.needs_a_clone")
    deployment = Deployment(
        invocation,
        workspace_for(ROOT),
        SamConfig(ROOT / Path(config_file), config_env),
        Destination(stack_name or invocation.stack or "", region or invocation.region, profile),
        for_sam,
        provider=provider or "",
        interactive=not no_input and dialogs.someone_is_there(),
    )
    try:
        succeeded = deployment.run()
    except (KeyboardInterrupt, click.Abort):
        raise Problem("deploy.stopped") from None
    if not succeeded:
        raise SystemExit(1)
