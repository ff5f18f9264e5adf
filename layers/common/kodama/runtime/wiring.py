"""The one place where the product is put together."""

from kodama.app import App
from kodama.aws.bucket import Bucket
from kodama.aws.queue import Queue
from kodama.aws.secrets import Secrets
from kodama.aws.table import Table
from kodama.host import Host, current_host
from kodama.messages.channel import Channel

CHANNELS = ("line", "discord", "terminal")


def app_on(host: Host) -> App:
    return host.keep(App, lambda: _build(host))


def current_app() -> App:
    return app_on(current_host())


def _build(host: Host) -> App:
    return App(
        host=host,
        table=Table(host.client("dynamodb"), host.environ["KODAMA_TABLE"], host.clock, host.together),
        bucket=Bucket(host.client("s3"), host.environ["KODAMA_BUCKET"]),
        queue=Queue(host.client("sqs"), host.environ["KODAMA_QUEUE_URL"]),
        secrets=Secrets(host.client("ssm"), host.environ["KODAMA_SECRETS"], host.clock),
        open_channel=_open_channel,
    )


def _open_channel(app: App, name: str) -> Channel:
    """Each is imported on first use, so that a reply on one platform never loads another's SDK."""
    match name:
        case "line":
            from kodama.channels.line.channel import LineChannel

            return LineChannel(app)
        case "discord":
            from kodama.channels.discord.channel import DiscordChannel

            return DiscordChannel(app)
        case "terminal":
            from kodama.channels.terminal import TerminalChannel

            return TerminalChannel(app)
    raise LookupError(name)
