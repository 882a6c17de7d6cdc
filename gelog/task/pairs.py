"""A table whose target is a text that is computed from the other cells of its row."""

from msgspec import Struct

from gelog.files import SHIPPED

VOCABULARY = (SHIPPED / "kb" / "strings.pl", SHIPPED / "kb" / "spreadsheets.pl")


class Pairs(Struct, frozen=True, omit_defaults=True):
    """The columns that are the function's arguments: its inputs in order, and then its output."""

    table: str
    inputs: tuple[str, ...]
    target: str
    ignored: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()  # inputs that a model does not read, and new rows need not have

    @property
    def arguments(self) -> tuple[str, ...]:
        return (*self.inputs, self.target)

    def text(self) -> str:
        """As `run` and `check` show it."""
        roles = dict.fromkeys(self.inputs, "input") | dict.fromkeys(self.ignored, "ignored")
        roles[self.target] = "target, a text that is computed from the inputs"
        names = [" ".join(name.split()) for name in roles]
        lines = [f"  {n:{max(map(len, names))}}  {role}" for n, role in zip(names, roles.values())]
        return "\n".join([f"Table {self.table}, with every cell as it is typed:", *lines])
