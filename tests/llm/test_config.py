import pytest

from kodama.llm.config import ModelConfig
from kodama.llm.prices import Tokens, dollars, price_of
from kodama.settings import Settings
from kodama.texts import Problem

LOCAL = "http://127.0.0.1:9931/v1"


def config(**values):
    return ModelConfig.of(Settings(values))


def test_with_nothing_set_there_is_no_model():
    assert (config().has_chat, config().embedding_model, config().timeout) == (False, "", 25)


def test_a_key_alone_gives_openais_defaults():
    found = config(OPENAI_API_KEY="secret-key")
    assert (found.chat_model, found.strong_model) == ("gpt-6-luna", "gpt-6.1-terra")
    assert (found.embedding_model, found.embedding_dimensions) == ("text-embedding-3-small", 256)
    assert "secret-key" not in repr(found)


def test_another_provider_has_one_model_for_everything_and_no_embeddings():
    found = config(OPENAI_BASE_URL=LOCAL, KODAMA_CHAT_MODEL="qwen")
    assert (found.strong_model, found.embedding_model, found.has_moderation) == ("qwen", "", False)


def test_a_lookalike_address_is_not_openai():
    assert not config(OPENAI_BASE_URL="https://api.openai.com.example/v1").endpoint.is_openai


def test_embeddings_can_be_turned_off_or_used_alone():
    assert config(OPENAI_API_KEY="k", KODAMA_EMBEDDING_MODEL="None").embedding_model == ""
    alone = config(KODAMA_EMBEDDING_BASE_URL=LOCAL, KODAMA_EMBEDDING_MODEL="e5")
    assert (alone.has_chat, alone.embedding_model, alone.embedding_dimensions) == (False, "e5", None)


@pytest.mark.parametrize("value", ["soon", "0", "-3", "nan"])
def test_a_bad_timeout_is_named(value):
    with pytest.raises(Problem, match="KODAMA_MODEL_TIMEOUT"):
        config(KODAMA_MODEL_TIMEOUT=value)


def test_cached_and_written_tokens_have_their_own_prices():
    tokens = Tokens(input=10_000, output=1000, cached=6000, cache_written=2000)
    assert price_of("gpt-6-luna", Settings({})).micro_dollars(tokens) == 200 + 60 + 250 + 500


def test_the_owner_can_set_prices():
    settings = Settings({"KODAMA_MODEL_PRICES": "qwen:8b=0, gpt-6-luna = 2/4"})
    assert price_of("qwen:8b", settings).micro_dollars(Tokens(10, 10)) == 0
    assert price_of("gpt-6-luna", settings).micro_dollars(Tokens(10, 10, cached=5)) == 60
    assert price_of("unheard-of", settings) is None
    with pytest.raises(Problem, match="cheap"):
        price_of("x", Settings({"KODAMA_MODEL_PRICES": "x=cheap"}))


def test_small_sums_keep_their_digits():
    assert [dollars(amount) for amount in (0, 3400, 2_500_000)] == ["$0.00", "$0.0034", "$2.50"]
