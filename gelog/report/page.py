"""Writes report.html. The templates escape all text, and the page may load or run nothing."""

import base64
import importlib.resources
import re
from pathlib import Path
from typing import TYPE_CHECKING

from gelog import __version__
from gelog.errors import GelogError, require
from gelog.experiments.study.ledger import MANIFEST
from gelog.files import write_atomically
from gelog.runs.folder import Folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_report(path: Path, out: Path | None = None) -> Path:
    """The report on a run folder or a study folder. Returns where it is."""
    is_study = (path / MANIFEST).exists()
    folder = Folder(path) if is_study else Folder.open(path)
    out = out or path
    if out.is_dir() or not (out.suffix or out.exists()):
        out /= "report.html"
    if out.exists() and out.suffix.lower() not in (".html", ".htm"):
        raise GelogError(f"{out} exists, and is not a page. Give --out a name that ends in .html.")
    require("report", "jinja2", "matplotlib", "scipy")
    import jinja2

    from gelog import charts

    if is_study:
        from gelog.report.of_study import contents
    else:
        from gelog.report.of_run import contents
    templates = importlib.resources.files(__package__) / "templates"
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(templates)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": "{:,}".format,
        "numeric": "#{}".format,  # as a table's heading
        "percent": _percent,
        "brief": lambda cell: f"{float(cell):.2f}" if re.fullmatch(r"\d+\.\d{3,}", cell) else cell,
        "picture": _picture,
    }
    template = environment.get_template("study.html" if is_study else "run.html")
    with charts.styled():
        page = template.render(contents(folder), name=path.resolve().name, version=__version__)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, page.encode(errors="replace"))
    return out


def _percent(share: float) -> str:
    """Only a perfect score shows as 100%."""
    return "100%" if share == 1 else f"{min(share, 0.9999):.2%}"


def _picture(figure: "Figure") -> str:
    """An address for <img>, in which a browser runs no script and fetches nothing."""
    from gelog.charts import rendered

    return "data:image/svg+xml;base64," + base64.b64encode(rendered(figure, "svg")).decode()
