"""A finished model at work in Prolog, on examples or tables that are new to it."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gelog.coverage.arrays import Ids
from gelog.errors import GelogError, suggestion
from gelog.logic.programs import Predicate
from gelog.model.contributions import by_prolog
from gelog.model.estimates import Estimates, by_first_rule, by_sum
from gelog.model.judging import NO_RULE, chained, first_rules
from gelog.model.model import Model
from gelog.prolog.process import Process
from gelog.prolog.session import Prolog
from gelog.task.examples import Examples

if TYPE_CHECKING:
    from gelog.task.tables.database import Database
    from gelog.task.tables.rows import Rows

ORIGINS = "inputs/.origins.pl"  # where the copied files were, so that the kb finds the copies


class Applied:
    """Its Prolog holds the kb, and the programs that other targets call."""

    def __init__(self, model: Model, prolog: Prolog) -> None:
        self.model, self.prolog = model, prolog
        self.targets = list(dict.fromkeys(rules.target for rules in model.rule_sets))
        for number, rules in enumerate(model.rule_sets):
            if rules.target in Model(model.rule_sets[number + 1 :]).called():
                prolog.define("user", rules.target, rules.program.clauses)

    def check_target(self, predicate: Predicate, place: str) -> None:
        if predicate not in self.targets:
            names = list(map(str, self.targets))
            hint = suggestion(str(predicate), names) or " Give background facts with --bk."
            raise GelogError(
                f"{place}: the rules are for {', '.join(names)}, not {predicate}.{hint}"
            )

    def rows(self, data: Any, database: "Database") -> "Rows":
        """New tables, with the columns that the rules or the kb's predicates call."""
        from gelog.task.tables.dataset import Dataset
        from gelog.task.tables.matching import open_tables
        from gelog.task.tables.rows import Rows

        assert self.model.schema
        called, columns = self.model.called(), self.model.schema.predicates()
        missing = {name for each in called for name in self.prolog.definition(each).missing}
        called |= {each for each in columns if str(each) in missing}
        alone = self.model.is_sql
        schema, raws = open_tables(self.model.schema, called, data, database, spare=not alone)
        dataset = Dataset(database, schema, raws)
        return Rows(dataset, dataset.terms(self.prolog), alone)

    def estimates(self, examples: Examples, classes: Sequence[str]) -> Estimates:
        if self.model.link is None:
            return by_first_rule(self.model, self._rule_numbers(examples), classes)
        contributions = by_prolog(self.prolog, self.model, examples)
        return by_sum(self.model, examples.predicate, contributions, classes)

    def _rule_numbers(self, examples: Examples) -> Ids:
        """Which of the model's rules first proves each example, NO_RULE or IN_DOUBT."""
        numbers, before = np.full(len(examples), NO_RULE), 0
        for rules in self.model.rule_sets:
            if rules.target == examples.predicate:
                left = examples[numbers <= NO_RULE]
                found = first_rules(self.prolog, rules, left, self.model.inferences)
                numbers = chained(numbers, found, before)
            before += len(rules.program.clauses)
        return numbers


@contextlib.contextmanager
def applied(model: Model, kb: Sequence[Path], process: Process | None) -> Iterator[Applied]:
    with contextlib.closing(Prolog(process)) as prolog:
        if kb:
            prolog.load(kb, model.dialect)
        yield Applied(model, prolog)


def kb_of(run: Path, model: Model, extra: Sequence[str | Path] = ()) -> list[Path]:
    """The run folder's copy of the kb, and more files."""
    origins = [run / ORIGINS] if model.kb and (run / ORIGINS).exists() else []
    return [*origins, *(run / "inputs" / name for name in model.kb), *map(Path, extra)]
