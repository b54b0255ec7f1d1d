"""Run the guides' commands, in the folder that the demo leaves."""

import re
import shlex
import sys
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest

import flows
from flows.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@pytest.fixture(scope="module")
def demo(server, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guides")
    with chdir(folder):
        return folder, flows.demo()


@pytest.mark.slow
def test_the_demo_says_it_is_simulated_and_gets_new_photos_right(demo):
    folder, summary = demo
    assert "simulated" in summary["notes"][0]
    for task in ("camera", "device", "splice"):
        rows = pd.read_csv(folder / "forensics-demo" / task / "verdicts.csv")
        assert (rows.best_label == rows.path.map(lambda path: Path(path).parent.name)).mean() > 0.7
    assert pd.read_csv(folder / "forensics-demo/groups/results.csv").device.nunique() == 4


@pytest.mark.parametrize("guide", ["analyst", "researcher", "engineer"])
@pytest.mark.slow
def test_a_guides_commands_run(demo, guide, monkeypatch):
    monkeypatch.chdir(demo[0])
    text = (ROOT / f"docs/guides/{guide}.md").read_text()
    blocks = re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL)
    assert blocks
    for language, code in blocks:
        if language == "toml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        elif language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                # In this process, so that the commands share the tests' server and cluster.
                monkeypatch.setattr(sys, "argv", shlex.split(line))
                with pytest.raises(SystemExit) as ended:
                    main()
                assert ended.value.code == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
