import inspect
import re
from pathlib import Path

from kodama.features.quiet import actions

ROOT = Path(__file__).parent.parent
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()


def test_the_action_that_the_architecture_shows_is_the_real_one():
    assert inspect.getsource(actions.set_hours.run) in ARCHITECTURE


def test_every_source_file_that_the_docs_name_exists():
    folders = ("layers", "cli", "functions", "tests", "benchmarks", "scripts")
    files = [f"/{path.relative_to(ROOT)}" for folder in folders for path in (ROOT / folder).rglob("*.py")]
    named = {name for page in ROOT.glob("docs/*.md") for name in re.findall(r"`([a-z_/]+\.py)`", page.read_text())}
    assert len(named) > 40
    assert {name for name in named if not any(file.endswith(f"/{name}") for file in files)} == set()
