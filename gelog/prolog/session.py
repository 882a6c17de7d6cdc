"""What gelog asks of SWI-Prolog. Each method is a predicate of the .pl files beside this one."""

import enum
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gelog.logic.histories import History
from gelog.logic.modes import call_text
from gelog.logic.naming import shown
from gelog.logic.printing import clause_text
from gelog.logic.programs import Clause, Literal, Predicate, background_of, definitions_in
from gelog.logic.terms import CONS, as_compound, chain, show
from gelog.prolog.cells import Cells
from gelog.prolog.process import Process
from gelog.prolog.reading import Loaded, Reader

GOALS_A_LOAN = 5000  # the facts for so few tend to stay in the processor's cache
FAILED, PROVED, CUT_SHORT, RAISED = b"0123"


class Trouble(enum.IntEnum):
    """Why a call has no answers to give. It stands in place of their count, as prove.pl writes it."""

    CUT_SHORT = -2
    RAISED = -3
    UNBOUND = -4  # it succeeds, but leaves a variable in an output
    SWOLLEN = -5  # this one is set by `coverage.swelling`


class Definition(NamedTuple):
    """How the kb defines a predicate, which decides how its answers may be cached."""

    kind: str  # facts, pure, impure or undefined
    clauses: int
    missing: list[str]  # undefined predicates that its rules call


class Answers(NamedTuple):
    """Prolog's reply to a batch of calls: all answers' values, one after another."""

    values: list[str]
    counts: list[int]  # for each key, or else a Trouble
    error: str


class Prolog(Reader):
    """One task's SWI-Prolog. Terms cross as canonical text, so it keeps no state of gelog's."""

    def __init__(self, process: Process | None = None) -> None:
        super().__init__(process)
        self._definitions: dict[Predicate, Definition] = {}
        self._volatile: set[Predicate] = set()
        self._helpers: set[tuple[str, str]] = set()  # each one's module and name
        # The keys and values of a history. They stand in for its clause, and for the rows it reads.
        self.history_facts: Callable[[History], tuple[list[str], list[str]]] | None = None
        self._kept: dict[str, Sequence[str]] = {}  # stored goals, if facts are lent for them
        self._cells = Cells()
        self._names = (f"goals{n}" for n in itertools.count())

    def declare_columns(self, names: Sequence[str]) -> None:
        """Define predicates for a table's columns, as yet with no facts."""
        self.stop_lending()
        self._definitions.clear()
        listed = ",".join(f"({name})" for name in names)
        self.process.ask(f"declare_columns([{listed}])", "declaring the columns")

    def empty_columns(self, names: Sequence[str]) -> None:
        self._definitions.clear()
        for name in names:
            self._cells.blocks.pop(name, None)
        listed = ",".join(f"({name})" for name in names)
        self.process.ask(f"empty_columns([{listed}])", "dropping the tables")

    def add_columns(self, keys: Sequence[str], values: Mapping[str, Sequence[str]]) -> None:
        """Add `name(Key, Value)` for each of a name's values, unless that is UNKNOWN."""
        self._definitions.clear()
        key_text, texts = ",".join(keys), {name: ",".join(own) for name, own in values.items()}
        columns = ",".join(f"({name})-[{text}]" for name, text in texts.items())
        self.process.ask(
            f"add_columns([{key_text}], [{columns}])", "loading the tables", loading=True
        )
        for name, text in texts.items():
            self._cells.blocks[name].append((key_text, text))

    def definition(self, predicate: Predicate) -> Definition:
        if predicate not in self._definitions:
            self._define_helper(predicate)
            request = f"inspect(({_goal(predicate)}))"
            (found,) = self._terms(request, f"inspecting {predicate}")
            kind, clauses, missing, volatile = found.args
            if volatile == "true":
                self._volatile.add(predicate)
            names = ["/".join(map(show, as_compound(t).args)) for t in chain(missing, CONS)]
            self._definitions[predicate] = Definition(str(kind), int(str(clauses)), names[:-1])
        return self._definitions[predicate]

    def has_facts(self, predicate: Predicate) -> bool:
        """Whether the kb defines it, by facts alone."""
        kind, clauses, _ = self.definition(predicate)
        return kind == "facts" and clauses > 0

    def include_facts(self, target: Predicate) -> None:
        """Let the tabled candidate call the kb's facts of the target, but the one being proved."""
        self.process.ask(f"include_facts(({_goal(target)}))", "defining a program")

    def volatile(self, predicate: Predicate) -> bool:
        """Whether its answers could change: it may reach state, chance, the time or the system."""
        self.definition(predicate)
        return predicate in self._volatile

    def user_predicates(self) -> list[str]:
        """`name/arity` of all that the kb defines."""
        return sorted(self.process.ask("user_predicates", "listing predicates").split("\n")[:-1])

    def has_fact_with(self, values: Sequence[str]) -> bool:
        """Whether any of the values is an argument of a fact."""
        if self.lender:
            self.lender.for_values(values)
        return bool(self.process.ask(f"has_fact_with([{','.join(values)}])", "searching the facts"))

    def all_facts(self, predicate: Predicate) -> list[str]:
        """The arguments of every fact, one after another."""
        cells = self._cells.facts(predicate.name) if predicate.arity == 2 else None
        if cells and len(cells) == 2 * self.definition(predicate).clauses:  # the kb has no others
            return cells
        if self.lender:
            self.lender.for_calls("user", predicate, (), ())
        request = f"all_facts([{_variables(range(predicate.arity))}], ({_goal(predicate)}))"
        return self.process.ask(request, f"listing {predicate}").split("\t")[:-1]

    def answers(
        self,
        predicate: Predicate,
        inputs: Sequence[int],
        keys: list[str],
        limit: int | None,
        max_cut: int,
        module: str = "user",
    ) -> Answers:
        """All answers for each key, which holds the values of the inputs joined by commas.

        Only a table of facts may go without a limit.
        """
        self._define_helper(predicate)
        if self.lender:
            self.lender.for_calls(module, predicate, inputs, keys)
        outputs = [i for i in range(predicate.arity) if i not in inputs]
        request = (
            f"answers([{_variables(inputs)}], [{_variables(outputs)}], {module}:({_goal(predicate)}), "
            f"{limit or 'none'}, {max_cut}, [[{'],['.join(keys)}]])"
        )
        reply = self.process.ask(request, f"calling {shown(predicate)}")
        values, counts, error = reply.split("\n", 2)
        return Answers(values.split("\t")[:-1], list(map(int, counts[1:-1].split(","))), error)

    def define(self, module: str, target: Predicate, clauses: Sequence[Clause]) -> None:
        """Replace the target's clauses in a module, and define the helpers that they call."""
        if self.lender and module == "user" and target in self.lender.shelves:
            self.stop_lending()
        if self.lender:
            self.lender.define(module, target, clauses)
        self._define_helpers(clauses, module, target)
        request = f"define({module}, ({target.name})/{target.arity}, {_clause_list(clauses)})"
        self.process.ask(request, "defining a program")
        if module == "user":
            self._definitions.clear()
            self.define("candidate", target, clauses)  # or the last candidate would hide it
            self.define("tabled", target, clauses)

    def keep(self, goals: Sequence[str]) -> str:
        """Store goals for `prove`, under the name that is returned."""
        name = next(self._names)
        self.process.ask(f"keep({name}, [{','.join(goals)}])", "storing examples")
        if self.lender:
            self._kept[name] = goals
        return name

    def forget(self, name: str) -> None:
        self._kept.pop(name, None)
        self.process.ask(f"forget({name})", "dropping examples")

    def prove(
        self, module: str, goals: str, which: list[int] | None, limit: int, max_cut: int, doing: str
    ) -> bytes:
        """An outcome for each stored goal, or for those numbered from 1 in `which`."""
        if self.lender:
            kept = self._kept[goals]
            self.lender.for_goals(module, kept if which is None else [kept[n - 1] for n in which])
        request = (
            f"prove({module}, {goals}, {'all' if which is None else which}, {limit}, {max_cut})"
        )
        return self.process.ask(request, doing).encode()

    def first_clauses(
        self, module: str, goals: list[str], limit: int, doing: str, *, pure: bool = False
    ) -> list[int]:
        """For each goal, the number of the first clause that proves it; 0 for none, -1 for doubt.

        It is quicker for a program that is known to call only `pure` predicates and facts.
        """
        if self.lender and len(goals) > GOALS_A_LOAN:
            parts = (goals[n : n + GOALS_A_LOAN] for n in range(0, len(goals), GOALS_A_LOAN))
            found = (self.first_clauses(module, each, limit, doing, pure=pure) for each in parts)
            return list(itertools.chain.from_iterable(found))
        if self.lender:
            self.lender.for_goals(module, goals)
        request = f"first_clauses({module}, [{','.join(goals)}], {limit}, {str(pure).lower()})"
        return list(map(int, self.process.ask(request, doing).split()))

    def vetoes(self, clause: Clause, limit: int) -> bool:
        """Whether a constraint or prune/1 of the kb rejects the clause."""
        request = f"vetoed(({clause_text(clause)}), {limit})"
        return bool(self.process.ask(request, "checking constraints and prune/1"))

    def _load(self, request: str, files: Sequence[Path]) -> Loaded:
        self._definitions.clear()
        self._cells.blocks.clear()
        return super()._load(request, files)

    def _define_helper(self, predicate: Predicate) -> None:
        if predicate.definition and ("helpers", predicate.name) not in self._helpers:
            call = Literal(predicate, ())
            self._define_helpers([Clause(call, (call,))], "helpers", None)

    def _define_helpers(
        self, clauses: Sequence[Clause], module: str, target: Predicate | None
    ) -> None:
        """Each is defined once. One that calls the target must lie in the target's module."""
        for definition in definitions_in(clauses):
            home = module if target in background_of(definition.clauses) else "helpers"
            helpers = definition.predicates
            if (home, helpers[0].name) in self._helpers:
                continue
            history = definition.aggregate.history if definition.aggregate else None
            if history and self.history_facts:
                keys, values = self.history_facts(history)
                self.declare_columns([helpers[0].name])
                self.add_columns(keys, {helpers[0].name: values})
            else:
                names, tabled = ",".join(map(str, helpers)), str(definition.tabled).lower()
                texts = _clause_list(definition.clauses)
                request = f"define_helpers({home}, [{names}], {tabled}, {texts})"
                self.process.ask(request, "defining a helper")
            self._helpers.update((home, each.name) for each in helpers)


def _clause_list(clauses: Sequence[Clause]) -> str:
    """Each clause is copied when it is asserted, so they may share their variables' names."""
    return f"[{','.join([f'({clause_text(clause)})' for clause in clauses])}]"


def _variables(positions: Sequence[int]) -> str:
    return ",".join(f"V{position}" for position in positions)


def _goal(predicate: Predicate) -> str:
    return call_text(predicate, [f"V{position}" for position in range(predicate.arity)])
