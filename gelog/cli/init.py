"""gelog init"""

import re
import shutil
from argparse import Namespace
from pathlib import Path

from gelog.errors import GelogError, suggestion
from gelog.files import SHIPPED


def command(args: Namespace) -> None:
    folder = Path(args.dir)
    configs = {
        path.stem: path.read_text("utf-8") for path in sorted(SHIPPED.glob("configs/*.yaml"))
    }
    configs = {name: text for name, text in configs.items() if "\ngrid:" not in text}  # not studies
    if args.example not in configs:
        hint = suggestion(args.example, configs) or f" Choose from {', '.join(configs)}."
        raise GelogError(f"there is no example called {args.example}.{hint}")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GelogError(
            f"{folder} is not an empty folder, and gelog overwrites nothing. Name a new one."
        )
    text = configs[args.example]
    for name in re.findall(r"\.\./((?:kb|datasets)/[\w./-]+)", text):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        copy = shutil.copytree if (SHIPPED / name).is_dir() else shutil.copyfile
        copy(SHIPPED / name, folder / name)
    (folder / "config.yaml").write_text(text.replace("../", ""), "utf-8")
    print(f"Wrote {folder}. Run it with:\n  gelog run {folder / 'config.yaml'}")
