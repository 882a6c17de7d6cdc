"""What a run learns, as `model.json` stores it and `best.pl` shows it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from gelog.logic.language import Language
from gelog.logic.modes import call_text
from gelog.logic.printing import literal_text, readable_names, rule_text
from gelog.logic.programs import Clause, Predicate, Program
from gelog.logic.terms import Variable, atom
from gelog.task.tables.schema import Schema

FORMAT = 1


class RuleSet(Struct, frozen=True):
    """One binary program: for a target, or for one class against those that follow it."""

    target: Predicate
    program: Program
    names: list[dict[Variable, str]]  # of each clause's variables
    tabled: bool = False
    label: str | None = None

    @classmethod
    def of(
        cls, program: Program, language: Language, label: str | None, head_names: Sequence[str]
    ) -> "RuleSet":
        names = [readable_names(clause, language, head_names) for clause in program.clauses]
        return cls(language.target, program, names, language.tabled(program), label)


class Rule(NamedTuple):
    owner: RuleSet
    clause: Clause
    names: dict[Variable, str]

    def parts(self) -> tuple[str, list[str]]:
        """The head and the body literals as text."""
        head, *body = (
            literal_text(each, self.names) for each in (self.clause.head, *self.clause.body)
        )
        return head, body

    def text(self) -> str:
        head, body = self.parts()
        if self.owner.label is None:
            return rule_text(head, body)
        # The class is bound after the cut, so that asking about any class gets the right answer.
        answer = next(n for n in ("Class", "Class_") if n not in self.names.values())
        return rule_text(
            f"{head[:-1]}, {answer})", [*body, "!", f"{answer} = {_label(self.owner.label)}"]
        )


class Model(Struct, frozen=True):
    """A program for each target or, with a `default`, an ordered list of rules for classes."""

    rule_sets: list[RuleSet]
    default: str | None = None
    kb: list[str] = []  # the files to load, within the run's inputs/
    dialect: str = "prolog"
    inferences: int = 100_000
    format: int = FORMAT
    schema: Schema | None = None  # if it was learned from tables

    def called(self) -> set[Predicate]:
        return {each.predicate for rule in self.rules() for each in rule.clause.body}

    @property
    def is_sql(self) -> bool:
        """Whether the rules speak only of columns, so that SQL can answer with no Prolog."""
        return self.schema is not None and self.schema.expresses(self.called())

    def rules(self) -> list[Rule]:
        """All rules in order. Elsewhere they are numbered from 1."""
        return [
            Rule(owner, clause, names)
            for owner in self.rule_sets
            for clause, names in zip(owner.program.clauses, owner.names)
        ]

    def text(self, comments: Sequence[str] = ()) -> str:
        """The model as Prolog, with a comment above each rule if they are given."""
        text = "".join(line + "\n" for line in self._lines(comments))
        return text if text.isascii() else f":- encoding(utf8).\n{text}"

    def _lines(self, comments: Sequence[str]) -> Iterator[str]:
        for owner in self.rule_sets if self.default is None else ():
            if owner.tabled or not owner.program.clauses:
                yield f":- {'table' if owner.tabled else 'dynamic'} {_indicator(owner.target)}."
        for number, rule in enumerate(self.rules()):
            yield from (f"% {comment}" for comment in comments[number : number + 1])
            yield rule.text()
        if self.default is not None:
            target = self.rule_sets[0].target
            args = ["_"] * target.arity + [_label(self.default)]
            yield call_text(Predicate(target.name, len(args)), args) + "."


def _label(text: str) -> str:
    return atom(text)


def _indicator(predicate: Predicate) -> str:
    name = predicate.name
    return f"{name if name[0].isalpha() or name[0] == chr(39) else f'({name})'}/{predicate.arity}"
