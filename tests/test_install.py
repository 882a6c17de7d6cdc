"""Each kind of install, into a clean environment, does the main job from an empty folder."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT, summary
from tests.test_docs import blocks

pytestmark = pytest.mark.slow


def run(*command, cwd, **options):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with the files of this checkout as they are now."""
    copy = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    run("git", "init", "-q", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-qm",
        "All",
        cwd=copy,
    )
    run(sys.executable, "-m", "build", cwd=copy)
    return copy


@pytest.mark.parametrize("kind", ["*.whl", "*.tar.gz", "git"])
def test_an_install_does_the_main_job(source, tmp_path, kind):
    package = f"git+file://{source}" if kind == "git" else next((source / "dist").glob(kind))
    address = f"git+file://localhost{source}" if kind == "git" else package.as_uri()
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(tmp_path / "env/bin/pip", "install", "-q", package, cwd=tmp_path)
    gelog, empty = tmp_path / "env/bin/gelog", tmp_path / "empty"
    empty.mkdir()
    assert run(gelog, "--version", cwd=empty).startswith("gelog ")
    run(gelog, "init", "chess", "--example", "krk", cwd=empty)
    run(gelog, "run", "chess/config.yaml", "--out", "run", cwd=empty)
    assert summary(empty / "run")["test"]["accuracy"] > 0.999
    run(gelog, "init", "names", "--example", "strings", cwd=empty)
    run(gelog, "run", "names/config.yaml", "--out", "names/run", cwd=empty)
    assert "Peter, R." in run(
        gelog, "explain", "names/run", 'transform("rosa peter", X)', cwd=empty
    )
    assert list(tmp_path.glob("env/lib/*/site-packages/gelog/py.typed"))
    lacking = subprocess.run([gelog, "report", "run"], cwd=empty, capture_output=True, text=True)
    assert "pip install '.[report]'" in lacking.stderr
    run(tmp_path / "env/bin/pip", "install", "-q", f"gelog[tables] @ {address}", cwd=tmp_path)
    run(gelog, "init", "shop", "--example", "shop", cwd=empty)
    run(gelog, "run", "shop/config.yaml", "--out", "shop/run", cwd=empty)
    assert summary(empty / "shop/run")["test"]["accuracy"] > 0.85


def test_the_readmes_setup_commands(source):
    """All but `make test`, which would run this suite within itself, and is what CI calls."""
    commands = "".join(text for _, text in blocks(ROOT / "README.md", "sh setup"))
    lines = [line for line in commands.splitlines() if not line.startswith("make test")]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    assert "% Rule 1" in run("bash", "-ec", "\n".join(lines), cwd=source, env=environment)


def test_a_missing_prolog_names_the_command_that_adds_it(gelog, tmp_path):
    message = gelog("run", ROOT / "configs/family.yaml", env={"PATH": str(tmp_path)}, fails=True)
    assert "apt-get install swi-prolog-nox" in message
