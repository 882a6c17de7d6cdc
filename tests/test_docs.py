"""Every command and Python example in the README and the manual, page by page."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, kind):
    """The blocks whose fence is just the kind. `sh slow` marks benchmarks; `sh setup` is below."""
    return re.findall(rf"(?ms)^```({kind})\n(.*?)^```$", page.read_text(encoding="utf-8"))


def runnable_pages():
    """Today's, and those of the released manuals whose examples no later page begins with."""
    today = {page: blocks(page, "sh|python") for page in PAGES}
    yield from (pytest.param(page, id=page.name) for page, own in today.items() if own)
    later = list(today.values())
    for page in sorted(ROOT.glob("tests/manual-*/*.md"), reverse=True):
        released = blocks(page, "sh|python")
        if not any(own[: len(released)] == released for own in later):
            later.append(released)
            yield pytest.param(page, id=f"{page.parent.name}/{page.name}")


@pytest.mark.slow
@pytest.mark.parametrize("page", list(runnable_pages()))
def test_the_examples_run(page, tmp_path):
    for name in ("configs", "kb", "datasets"):
        shutil.copytree(ROOT / name, tmp_path / name)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    script = ["set -euo pipefail"]
    for number, (kind, text) in enumerate(blocks(page, "sh|python")):
        if kind == "python":  # each block may use the names of those before it
            earlier = [
                own for each, own in blocks(page, "sh|python")[: number + 1] if each == "python"
            ]
            (tmp_path / "page.py").write_text("\n".join(earlier), encoding="utf-8")
            script = [line for line in script if line != "python page.py"] + ["python page.py"]
        else:
            script.append(text)
    done = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / link).exists(), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_settings_page_is_current():
    page = runpy.run_path(str(ROOT / "docs/make_settings.py"))["page"]()
    assert (ROOT / "docs/settings.md").read_text(encoding="utf-8") == page
