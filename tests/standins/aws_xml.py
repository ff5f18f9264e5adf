"""The XML in which CloudFormation and STS answer."""

from xml.sax.saxutils import escape


def xml(value):
    if isinstance(value, dict):
        return "".join(f"<{name}>{xml(part)}</{name}>" for name, part in value.items())
    if isinstance(value, list):
        return "".join(xml({"member": part}) for part in value)
    return escape(str(value))
