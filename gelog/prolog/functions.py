"""The requests of functions.pl: calls that are judged by their first answer."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gelog.logic.modes import call_text
from gelog.logic.naming import shown
from gelog.logic.programs import Predicate
from gelog.logic.terms import Constant
from gelog.prolog.session import Prolog

CUT_MARK = "!!"  # Prolog would write that atom in quotes


class FirstOutput(NamedTuple):
    """A function's first answer for one example's inputs."""

    clause: int  # that answered first; 0 for none, -1 if the call raised or was cut short
    agrees: bool  # with the outputs that the goal had
    values: list[Constant]

    @property
    def proving(self) -> int:
        """The clause that proves the goal as it stands, where only first answers count."""
        return self.clause if self.agrees else min(self.clause, 0)


def first_answers(
    prolog: Prolog,
    predicate: Predicate,
    inputs: Sequence[int],
    output: int | None,
    table: Sequence[Constant],
    calls: list[list[int]],
    limit: int,
    max_cut: int,
) -> list[Constant]:
    """One argument of each call's first answer, or `true` if none is asked for; "" for failure.

    A call names its inputs by their positions in the table, from 1.
    """
    prolog.definition(predicate)  # this defines it, if it is a helper
    if prolog.lender:
        keys = [",".join([table[place - 1] for place in call]) for call in calls]
        prolog.lender.for_calls("user", predicate, inputs, keys)
    variables = [f"V{place}" for place in range(predicate.arity)]
    given = ",".join([variables[place] for place in inputs])
    request = (
        f"first_answers([{given}], {'true' if output is None else variables[output]}, "
        f"user:({call_text(predicate, variables)}), {limit}, {max_cut}, "
        f"table({' ,'.join(table)} ), {calls})"
    )
    return prolog.process.ask(request, f"calling {shown(predicate)}").split("\t")[:-1]


def ask_drafts(
    prolog: Prolog,
    cases: Sequence[str],
    called: Collection[Predicate],
    drafts: Sequence[list[list[int]]],
    goals: Sequence[str],
    limit: int,
    cells: int,
) -> tuple[list[str], int]:
    """A line for each draft, as `try_drafts` describes it, and the calls that all of them made.

    `called` is what the cases call.
    """
    for predicate in called:
        prolog.definition(predicate)
        if prolog.lender:
            prolog.lender.for_calls("user", predicate, (), [""])
    request = f"try_drafts([{','.join(cases)}], {drafts}, [{','.join(goals)}], {limit}, {cells})"
    reply = prolog.process.ask(request, "trying edits of a function")
    lines = [each.rpartition("\t") for each in reply.split("\n")[:-1]]
    return [line for line, _, _ in lines], sum([int(calls) for _, _, calls in lines])


def first_outputs(
    prolog: Prolog,
    module: str,
    goals: Sequence[str],
    outputs: Sequence[int],
    limit: int,
    doing: str,
    max_doubts: int = -1,
) -> list[FirstOutput]:
    """The program's first answer to each goal, when the goal's outputs are left open."""
    if prolog.lender:
        prolog.lender.for_goals(module, goals, outputs)
    request = (
        f"first_outputs({module}, [{','.join(goals)}], {list(outputs)}, {limit}, {max_doubts})"
    )
    lines = (line.split("\t") for line in prolog.process.ask(request, doing).split("\n")[:-1])
    return [
        FirstOutput(int(number), agrees == "true", rest[:-1]) for number, agrees, *rest in lines
    ]
