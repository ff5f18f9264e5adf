"""`--stack NAME` with the credentials that `aws login` leaves, which botocore reads only when awscrt is installed."""

import hashlib
import json
import tomllib
from datetime import UTC, datetime, timedelta

import pytest

from kodama.texts import Problem
from kodama_cli.local.template import ROOT
from kodama_cli.target import open_target
from tests.deploy.test_deployed_target import ControlPlane

SESSION = "arn:aws:iam::123456789012:user/aki"


@pytest.fixture
def plane(monkeypatch, tmp_path):
    """The profile of someone who has used `aws login`, and no other credentials."""
    (tmp_path / "config").write_text(f"[default]\nlogin_session = {SESSION}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_LOGIN_CACHE_DIRECTORY", str(tmp_path))
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with ControlPlane() as plane:
        monkeypatch.setenv("AWS_ENDPOINT_URL", plane.url)
        yield plane


def test_requests_are_signed_with_the_logins_key(plane, tmp_path):
    keys = {"accessKeyId": "FROMLOGIN", "secretAccessKey": "s", "sessionToken": "t", "accountId": "123456789012"}
    expires = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    token = {"accessToken": keys | {"expiresAt": expires}, "refreshToken": "r", "dpopKey": "k", "clientId": "c"}
    (tmp_path / f"{hashlib.sha256(SESSION.encode()).hexdigest()}.json").write_text(json.dumps(token))
    open_target(None, "kodama", {})
    assert {call.headers["authorization"].partition("/")[0] for call in plane.calls} == {
        "AWS4-HMAC-SHA256 Credential=FROMLOGIN"
    }


def test_someone_who_has_signed_out_is_told_to_sign_in_again(plane):
    with pytest.raises(Problem, match="Sign in again"):
        open_target(None, "kodama", {})


def test_the_command_depends_on_awscrt_and_no_function_carries_it():
    assert "botocore[crt]" in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for pins in ("layers/common/requirements.txt", "functions/web/requirements.txt"):
        assert "awscrt" not in (ROOT / pins).read_text()
