"""`kodama serve` and `kodama run`."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from datetime import timedelta
from urllib.request import Request, urlopen

import pytest
from click.testing import CliRunner

from kodama.clock import SystemClock
from kodama.runtime.wiring import current_app
from kodama_cli.local import lambdas
from kodama_cli.local.stack import LocalStack
from kodama_cli.main import cli
from kodama_cli.standins.line import LineStandIn
from tests.local.scaffolding import record_jobs
from tests.standins.http import over_http


def kodama(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


@pytest.fixture
def jobs(monkeypatch):
    seen = []
    monkeypatch.setattr(lambdas, "_load", lambda *_: lambda event, _: seen.append((event["job"], current_app().now())))
    return seen


def test_serve_answers_a_signed_request_and_stops_cleanly(tmp_path):
    with LineStandIn(SystemClock()) as line:
        user = line.add_user("Aki")
        environ = {**os.environ, **line.environ(), "KODAMA_ALLOW": f"line:{user}"}
        command = [sys.executable, "-m", "kodama_cli", "--data", tmp_path, "serve", "--port", "0"]
        with subprocess.Popen(command, env=environ, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
                link, token = server.stdout.readline().split()[-1].split("#")
                with urlopen(Request(link, f"token={token}".encode(), {"Origin": url})) as entered:
                    assert (link, "HttpOnly" in entered.headers["Set-Cookie"]) == (f"{url}/web/enter", True)
                assert line.deliver(line.say(user, "I walked by the river today."), over_http(url)).status == 200
                for _ in range(600):
                    with urlopen(f"{url}/health") as health:
                        if json.load(health) == {"pending": 0}:
                            break
                    time.sleep(0.05)
                assert line.texts(user)
                assert "ERROR" not in (tmp_path / "functions.log").read_text()
            finally:
                server.terminate()
            assert (server.wait(), server.stdout.read()) == (0, "")


def test_serve_names_a_setting_of_the_pages_that_is_neither_on_nor_off(tmp_path, monkeypatch):
    monkeypatch.setenv("KODAMA_PAGES", "false")
    result = kodama("--data", tmp_path, "serve", "--port", "0")
    assert (result.exit_code, "KODAMA_PAGES must be on or off" in result.stderr) == (1, True)


def test_serve_names_a_port_that_is_taken(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = kodama("--data", tmp_path, "serve", "--port", port)
    assert result.exit_code == 1
    assert f"Port {port}" in result.stderr


@pytest.mark.parametrize("now", ["2031-01-31T09:00+09:00", "2031-01-31T09:00"])
def test_run_summarize_runs_both_jobs_at_the_given_time(tmp_path, monkeypatch, jobs, now):
    monkeypatch.setenv("KODAMA_TIMEZONE", "Asia/Tokyo")
    assert kodama("--data", tmp_path, "run", "summarize", "--now", now).exit_code == 0
    assert [(job, f"{time:%F %H}") for job, time in jobs] == [("hourly", "2031-01-31 00"), ("daily", "2031-01-31 00")]


def test_a_run_in_the_future_does_not_stop_todays_timers(tmp_path, clock, jobs):
    kodama("--data", tmp_path, "run", "research", "--now", "2031-01-31T09:00Z")
    with LocalStack(tmp_path, {}, clock=clock) as stack:
        seen = record_jobs(stack)
        stack.advance(timedelta(hours=1))
    assert len(seen) == 2


@pytest.mark.parametrize("now", ["tomorrow", "", "0001-01-01T00:00+09:00"])
def test_run_refuses_what_is_not_a_time(tmp_path, jobs, now):
    result = kodama("--data", tmp_path, "run", "research", "--now", now)
    assert (result.exit_code, jobs) == (1, [])
    assert "is not a time" in result.stderr


def test_a_job_that_fails_points_to_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(lambdas, "_load", lambda *_: lambda *_: 1 / 0)
    result = kodama("--data", tmp_path, "run", "research")
    assert result.exit_code == 1
    assert f"ZeroDivisionError. Its log is in {tmp_path / 'functions.log'}" in result.stderr
