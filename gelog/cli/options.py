"""Settings from a command's options."""

from argparse import Namespace
from typing import Any

from gelog.config import load_settings, override, parse_assignment
from gelog.settings import Settings

KEYS = {
    "seed": "seed",
    "seconds": "stop.seconds",
    "work": "stop.work",
    "islands": "evolution.islands",
    **{name: f"task.{name}" for name in ("bias", "test", "start", "target", "positive")},
}


def overrides(args: Namespace) -> dict[str, Any]:
    named = {
        key: value
        for option, key in KEYS.items()
        if (value := getattr(args, option, None)) is not None
    }
    return dict(map(parse_assignment, args.set)) | named


def settings_of(args: Namespace) -> Settings:
    settings = load_settings(args.source, overrides(args))
    return override(settings, {"task.kb": [*settings.task.kb, *args.bk]}) if args.bk else settings
