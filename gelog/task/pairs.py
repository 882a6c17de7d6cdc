"""A table whose target is a text that is computed from the other cells of its row."""

from msgspec import Struct

from gelog.errors import GelogError, suggestion
from gelog.files import SHIPPED
from gelog.logic.terms import unquote
from gelog.task.examples import Examples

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

    def cells(self, name: str, examples: Examples) -> list[str]:
        """Each example's text in one of the columns."""
        if name not in self.arguments:
            hint = suggestion(name, self.arguments) or f" Name one of {', '.join(self.arguments)}."
            raise GelogError(f"{self.table}: no column {name} is read.{hint}")
        return list(map(unquote, examples.args[:, self.arguments.index(name)].tolist()))

    def text(self) -> str:
        """As `run` and `check` show it."""
        roles = dict.fromkeys(self.inputs, "input") | dict.fromkeys(self.ignored, "ignored")
        roles[self.target] = "target, a text that is computed from the inputs"
        names = [" ".join(name.split()) for name in roles]
        lines = [f"  {n:{max(map(len, names))}}  {role}" for n, role in zip(names, roles.values())]
        return "\n".join([f"Table {self.table}, with every cell as it is typed:", *lines])
