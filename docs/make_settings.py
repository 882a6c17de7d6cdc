"""Writes settings.md from gelog/settings.py:  python docs/make_settings.py"""

import itertools
import json
from pathlib import Path

import msgspec

from gelog.config import allowed, fields

INTRODUCTION = """# Settings

This page is generated from `gelog/settings.py` by `python docs/make_settings.py`.

Give a setting in a config file, as `--set key=value`, or as a keyword of `gelog.learn`. Paths in a
config are relative to that file, and others to the working folder. Most tasks need none of these
but `task`. To search longer, raise `stop.patience`. For fewer, broader rules, raise `fitness.size`.

Upper limits of a million or more are not listed. An error names the limit if you pass one.
"""
LISTED_BELOW = 1_000_000


def page():
    lines = [INTRODUCTION]
    for section, own in itertools.groupby(fields().items(), lambda item: item[0].split(".")[0]):
        lines += [f"## {section}\n", "| key | default | values | meaning |", "|---|---|---|---|"]
        for key, field in own:
            unset = field.default in (None, (), msgspec.NODEFAULT)
            default = "" if unset else f"`{json.dumps(field.default)}`".replace('"', "")
            meaning = field.type.__metadata__[0].description
            lines.append(f"| `{key}` | {default} | {allowed(key, LISTED_BELOW)} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(__file__).with_name("settings.md").write_text(page(), encoding="utf-8")
