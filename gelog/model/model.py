"""What a run learns, as `model.json` stores it and `best.pl` shows it."""

import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gelog.logic.helpers import own_clauses
from gelog.logic.language import Language
from gelog.logic.modes import call_text
from gelog.logic.naming import helper_names
from gelog.logic.printing import (
    definition_text,
    literal_text,
    readable_names,
    rule_text,
    with_names,
)
from gelog.logic.programs import Clause, Predicate, Program, background_of, helpers_in
from gelog.logic.terms import Variable, atom
from gelog.model import summing
from gelog.model.expressible import in_sql
from gelog.model.helper_text import ShownHelper, helper_lines
from gelog.model.summing import Link, Scale, number_text
from gelog.model.vocabulary import HEADING
from gelog.task.pairs import Pairs
from gelog.task.tables.schema import Schema

FORMAT = 3  # each only adds to the one before, with defaults that mean what that one meant
UNBOUNDED = 1e100  # where a slope ends if it was stored with no range, so that sums stay numbers
_ENCODING = ":- encoding(utf8).\n"
_OWN_LINE = re.compile(r"% Rule \d+: |:- encoding\(utf8\)\.$")  # that gelog writes anew


class Points(Struct, frozen=True):
    """What a rule of a weighted model adds when it holds, however many proofs it has.

    That is `weight` or, with a `variable` of the clause, `weight * (value - origin)`. The
    variable must have one value for an example, as a row's own cell or an aggregate has. A
    value below `low` or above `high` counts as that bound.
    """

    weight: float
    variable: Variable | None = None
    origin: float = 0.0
    low: float = -UNBOUNDED
    high: float = UNBOUNDED
    usual: float = 0.0  # the mean of its points over the training examples

    @property
    def form(self) -> tuple[Variable | None, float, float, float]:
        """What it shares with the points of the same test for another class."""
        return self.variable, self.origin, self.low, self.high

    def formula(self, name: str) -> str:
        """The points as arithmetic, with `name` for the variable."""
        if self.variable is None:
            return number_text(self.weight)
        if self.high < UNBOUNDED:
            name = f"min({name}, {number_text(self.high)})"
        if self.low > -UNBOUNDED:
            name = f"max({name}, {number_text(self.low)})"
        if self.origin:
            name = f"({name} {'-' if self.origin > 0 else '+'} {number_text(abs(self.origin))})"
        return f"{number_text(self.weight)} * {name}"


class BlockFigures(NamedTuple):
    """What the training rows say of one block of a card."""

    importance: float  # the mean distance of its points from their mean
    shares: list[float]  # of the rows, for each bin
    outcomes: list[float | None]  # their mean amount, or the share that has the card's class


class RuleSet(Struct, frozen=True):
    """The rules for a target, or for one class of a table.

    In a weighted model, its score is the `intercept` and the `points` of the clauses that hold.
    """

    target: Predicate
    program: Program
    names: list[dict[Variable, str]]  # of the variables in each of `program.all_clauses`
    tabled: bool = False
    label: str | None = None
    points: list[Points] = []  # for each clause, if the model is weighted
    intercept: float = 0.0
    outputs: tuple[int, ...] = ()  # the head's, if it is a function: its first answer counts
    extends_facts: bool = False  # its rules call the kb's facts of the target, and add to them
    never_negative: bool = False  # a score below 0 stands for an amount of 0
    written: str = ""  # the user's own text, if it is the theory that the run started from

    @classmethod
    def of(
        cls, program: Program, language: Language, label: str | None, head_names: Sequence[str]
    ) -> "RuleSet":
        names = [readable_names(clause, language, head_names) for clause in program.all_clauses]
        tabled = language.tabled(program)
        extends = tabled and language.extends_facts
        given = language.given
        unchanged = (
            given and program == given.program and (tabled, extends) == (given.tabled, False)
        )
        written = given.text if given and unchanged else ""
        return cls(
            language.target, program, names, tabled, label, extends_facts=extends, written=written
        )


class Rule(NamedTuple):
    """One clause of a model, with all that it takes to show it."""

    owner: RuleSet
    clause: Clause
    names: dict[Variable, str]
    number: int  # from 1, through the whole model
    points: Points | None  # if the model is weighted
    helper_names: dict[Predicate, str]

    @property
    def quantity(self) -> str:
        """The name of the variable that its points are a multiple of, if there is one."""
        if self.points is None or self.points.variable is None:
            return ""
        name = self.names[self.points.variable]
        return self._unused("Value") if name == "_" else name

    def parts(self) -> tuple[str, list[str]]:
        """The head and the body literals as text."""
        shown = with_names(self.clause, self.helper_names)
        names = self.names
        if self.points and self.points.variable is not None:
            names = names | {self.points.variable: self.quantity}
        head, *body = (literal_text(each, names) for each in (shown.head, *shown.body))
        return head, body

    def text(self) -> str:
        if self.points:
            return self._weighted_text(self.points)
        if self.owner.label is None:
            return definition_text(with_names(self.clause, self.helper_names), self.names)
        head, body = self.parts()
        # The class is bound after the cut, so that asking about any class gets the right answer.
        answer = self._unused("Class")
        return rule_text(
            f"{head[:-1]}, {answer})", [*body, "!", f"{answer} = {_label(self.owner.label)}"]
        )

    def _weighted_text(self, points: Points) -> str:
        """A clause of `TARGET_points`: the example, any class, the rule's number and its points."""
        _, body = self.parts()
        result = number_text(points.weight)
        if points.variable is not None:
            result = self._unused("Points")
            body.append(f"{result} is {points.formula(self.quantity)}")
        args = [arg if isinstance(arg, str) else self.names[arg] for arg in self.clause.head.args]
        return rule_text(_points_head(self.owner, args, self.number, result), body)

    def _unused(self, name: str) -> str:
        return name + "_" if name in self.names.values() else name


class Model(Struct, frozen=True):
    """Rules, and a combiner that makes one answer of them.

    `any`: a target of a Prolog task holds if any of its rules does.
    `first`: a row gets the class of the first rule that holds, or else the `default`.
    `sum`: each rule set adds up its points, and the `link` turns these scores into the answer.

    With the logistic link, a target holds if its score is above 0, and a row gets the class with
    the highest score. The `default` class scores 0, unless it has a rule set too. An amount has
    one rule set, no label and no default, and is its score (`identity`) or exp(score) (`log`).
    """

    rule_sets: list[RuleSet]
    default: str | None = None
    kb: list[str] = []  # the files to load, within the run's inputs/
    dialect: str = "prolog"
    inferences: int = 100_000
    format: int = FORMAT
    schema: Schema | None = None  # if it was learned from tables
    link: Link | None = None  # if it is weighted
    probabilities: list[list[float]] = []  # of `classes` under each plain rule, from rule 0
    aliases: dict[str, str] = {}  # from each helper's hashed name to the one that is shown
    scale: Scale = Scale()  # on which the points for one of two classes are
    costs: dict[str, float] = {}  # of a wrong answer for an example of each class; by default 1
    card: list[BlockFigures] = []  # for each of a weighted model's blocks
    pairs: Pairs | None = None  # if it computes a table's column of text
    vocabulary: str = ""  # the shipped clauses that it then calls
    rivals: list[
        Program
    ] = []  # and about as likely programs that fit the same rows, likeliest first

    @property
    def leads(self) -> list[float]:
        """What each class's log odds gain before the highest is chosen, so that errors cost least."""
        return [math.log(self.costs.get(name, 1)) for name in self.classes]

    @property
    def combiner(self) -> Literal["any", "first", "sum"]:
        if self.link:
            return "sum"
        return "any" if self.default is None else "first"

    @property
    def is_function(self) -> bool:
        return bool(self.rule_sets) and all(each.outputs for each in self.rule_sets)

    @property
    def is_amount(self) -> bool:
        return self.link in ("identity", "log")

    @property
    def classes(self) -> list[str]:
        """The answers that it can give. Of two with equal scores, the earlier wins."""
        if self.is_amount:
            return []
        if self.default is None:
            return ["false", "true"]
        return list(dict.fromkeys([self.default, *(str(each.label) for each in self.rule_sets)]))

    def called(self) -> set[Predicate]:
        """The predicates, other than helpers, that the rules call directly or through helpers."""
        return background_of(self._clauses())

    def helper_names(self) -> dict[Predicate, str]:
        helpers = helpers_in(self._clauses())
        if all(each.name in self.aliases for each in helpers):
            return {each: self.aliases[each.name] for each in helpers}
        return helper_names(helpers, {each.name for each in self.called()})

    def with_helper_names(self, taken: Container[str]) -> "Model":
        """The model with lasting names for its helpers, none of which is `taken`."""
        names = helper_names(helpers_in(self._clauses()), taken)
        return replace(self, aliases={helper.name: name for helper, name in names.items()})

    def helpers(self) -> list[ShownHelper]:
        variables = {
            clause: names
            for owner in self.rule_sets
            for clause, names in zip(owner.program.all_clauses, owner.names)
        }
        return [
            ShownHelper(helper, [(each, variables.get(each, {})) for each in own_clauses(helper)])
            for helper in helpers_in(self._clauses())
        ]

    def _clauses(self) -> list[Clause]:
        return [clause for owner in self.rule_sets for clause in owner.program.clauses]

    @property
    def is_sql(self) -> bool:
        """Whether the rules speak only of columns, so that SQL can answer with no Prolog."""
        return self.schema is not None and in_sql(self._clauses(), self.schema)

    def rules(self) -> list[Rule]:
        """All rules in order."""
        found: list[Rule] = []
        helpers = self.helper_names()
        for owner in self.rule_sets:
            for index, (clause, names) in enumerate(zip(owner.program.clauses, owner.names)):
                points = owner.points[index] if self.link else None
                found.append(Rule(owner, clause, names, len(found) + 1, points, helpers))
        return found

    def text(self, comments: Sequence[str] = ()) -> str:
        """The model as Prolog, with a comment above each rule if they are given."""
        if not self.link and len(self.rule_sets) == 1 and (written := self.rule_sets[0].written):
            own = [line for line in written.splitlines() if not _OWN_LINE.match(line)]
            return _file_text([*(f"% {comment}" for comment in comments), *own])
        lines = self._weighted_lines(self.link, comments) if self.link else self._lines(comments)
        return _file_text([*lines, *helper_lines(self.helpers(), self.helper_names())])

    def file_text(self, comments: Sequence[str] = ()) -> str:
        """What best.pl holds. A function of a table's text brings its vocabulary along."""
        text = self.text(comments)
        if not self.vocabulary:
            return text
        return _file_text([text.removeprefix(_ENCODING), HEADING, "", self.vocabulary.rstrip()])

    def helpers_text(self) -> str:
        """The helpers that another task could use, with their modes; nothing if there are none."""
        targets = {owner.target for owner in self.rule_sets}
        reusable = [
            each
            for each in self.helpers()
            if targets.isdisjoint(background_of(own_clauses(each.predicate)))
        ]
        if not reusable:
            return ""
        title = "% Helpers that gelog learned. Give this file to --bk, or paste it into a kb."
        return _file_text([title, *helper_lines(reusable, self.helper_names(), modes=True)])

    def _lines(self, comments: Sequence[str]) -> Iterator[str]:
        for owner in self.rule_sets if self.default is None else ():
            if owner.extends_facts:
                yield f":- multifile {_indicator(owner.target)}."
            if owner.tabled or not owner.program.clauses:
                yield f":- {'table' if owner.tabled else 'dynamic'} {_indicator(owner.target)}."
        for number, rule in enumerate(self.rules()):
            yield from (f"% {comment}" for comment in comments[number : number + 1])
            yield rule.text()
        if self.default is not None:
            target = self.rule_sets[0].target
            args = ["_"] * target.arity + [_label(self.default)]
            yield call_text(Predicate(target.name, len(args)), args) + "."

    def _weighted_lines(self, link: Link, comments: Sequence[str]) -> Iterator[str]:
        rules = self.rules()
        for target in dict.fromkeys(owner.target for owner in self.rule_sets):
            yield "% Rule 0: the points to start from"
            for owner in (each for each in self.rule_sets if each.target == target):
                anything = ["_"] * target.arity
                yield _points_head(owner, anything, 0, number_text(owner.intercept)) + "."
            for rule in (each for each in rules if each.owner.target == target):
                yield from (f"% {comment}" for comment in comments[rule.number - 1 : rule.number])
                yield rule.text()
            yield ""
            if self.is_amount:
                yield from summing.amount_lines(
                    target, link, len(rules), self.rule_sets[0].never_negative
                )
            elif self.default is None:
                yield from summing.truth_lines(target, len(rules), self.leads[0] - self.leads[1])
            else:
                yield from summing.class_lines(
                    target, self.classes, len(rules), self.scale, self.leads
                )


def _file_text(lines: Iterable[str]) -> str:
    text = "".join(line + "\n" for line in lines)
    return text if text.isascii() else _ENCODING + text


def _points_head(owner: RuleSet, example: list[str], number: int, points: str) -> str:
    label = [] if owner.label is None else [_label(owner.label)]
    return summing.call(owner.target, "points", *example, *label, str(number), points)


def _label(text: str) -> str:
    return atom(text)


def _indicator(predicate: Predicate) -> str:
    name = predicate.name
    return f"{name if name[0].isalpha() or name[0] == chr(39) else f'({name})'}/{predicate.arity}"
