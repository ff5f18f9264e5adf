"""Whether a stack's stored settings need the parameter Bedrock, which lets its functions call Amazon Bedrock."""

from collections.abc import Mapping


def has_model(stored: Mapping[str, str]) -> bool:
    return not stored.keys().isdisjoint(("OPENAI_API_KEY", "OPENAI_BASE_URL", "KODAMA_CHAT_MODEL"))


def uses_bedrock(stored: Mapping[str, str]) -> bool:
    """For the first model, the second or the embeddings."""
    return any(name.endswith("_BASE_URL") and "//bedrock-runtime." in value for name, value in stored.items())
