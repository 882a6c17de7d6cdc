"""Makes aggregates: helpers that count, add up or take an extreme over the solutions of a body.

    mean_orders_amount(Customer, Mean) :-
        aggregate_all(r(sum(Amount), count), (order_customer(Order, Customer), ...), r(Total, Count)),
        Count > 0,
        Mean is Total / Count.

The count and the sum of no solutions are 0. Their mean, minimum and maximum fail.
"""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from gelog.logic.helpers import mutual_helpers
from gelog.logic.histories import History
from gelog.logic.modes import INPUT, OUTPUT, Mode
from gelog.logic.naming import MAX_WORDS, SYMBOLS
from gelog.logic.printing import literal_text
from gelog.logic.programs import Aggregate, Argument, Clause, Literal, Predicate, variables_of
from gelog.logic.terms import Compound, Term, Variable, as_compound, atom, show, unquote

REDUCERS = ("count", "sum", "mean", "min", "max")
_MARK = "\0"  # stands on both sides of a variable's number; no atom holds it unescaped


def aggregate_mode(
    name: str,
    reducer: str,
    inputs: Sequence[Variable],
    body: Sequence[Literal],
    value: Variable | None,
    types: Mapping[Variable, str],
    decimals: int | None = None,
    result_type: str = "",
    history: History | None = None,
    goals: Sequence[str] = (),
) -> Mode:
    """The mode of a new aggregate, `name(+input, ..., -result)`. The result's type is the name.

    A history has `goals` that do more than its body: text, in which variables are `marked`.
    """
    result = max([*inputs, *variables_of(body), *(types if goals else ())], default=0) + 1
    total, count = result + 1, result + 2
    head = Literal(Predicate("aggregate", len(inputs) + 1), (*inputs, result))
    goals = goals or [literal_text(each, {v: marked(v) for v in each.variables}) for each in body]
    goal = f"({', '.join(goals)})" if len(goals) > 1 else goals[0]
    steps = _steps(reducer, goal, value, result, decimals)
    clause = Clause(head, tuple(_literal(*step) for step in steps))

    numbers: dict[Argument, Argument] = {old: new for new, old in enumerate(clause.variables)}
    named = {**types, result: reducer, total: "total", count: "count"}
    aggregate = Aggregate(
        reducer,
        tuple(each.substitute(numbers) for each in body),
        None if value is None else int(numbers[value]),
        tuple(named.get(each, "") for each in clause.variables),
        decimals,
        history,
    )
    kinds = (*(types[each] for each in inputs), result_type or atom(name))
    mode = Mode(head.predicate, INPUT * len(inputs) + OUTPUT, kinds)
    (predicate,) = mutual_helpers([mode], [clause], labels=[atom(name)], aggregate=aggregate)
    return replace(mode, predicate=predicate)


def aggregate_name(reducer: str, body: Sequence[Literal], measure: str) -> str:
    """From the predicates and constants of the body, and the type of what is reduced."""
    texts = [reducer]
    for call in body:
        texts.append("not" if call.negated else "")
        texts += [SYMBOLS.get(call.predicate.name) or unquote(call.predicate.name)]
        texts += [unquote(arg) for arg in call.args if isinstance(arg, str)]
    words = re.findall(r"[^\W_]+", " ".join([*texts, measure if measure[:1].isalpha() else ""]))
    return "_".join(words[:MAX_WORDS]).lower()


def literal_of(goal: Compound) -> Literal:
    """Any goal as a flat literal. Structure that holds variables goes into its template."""
    if goal.name in ("\\+", "not") and len(goal.args) == 1 and not isinstance(goal.args[0], int):
        inner = literal_of(as_compound(goal.args[0]))
        if not inner.negated:
            return Literal(inner.predicate, inner.args, negated=True)
    flat = [arg for arg in goal.args if not isinstance(arg, Compound)]
    if len(flat) == len(goal.args):
        return Literal(Predicate(goal.name, len(flat)), tuple(flat))

    def with_marks(term: Term) -> Term:
        if isinstance(term, Compound):
            return Compound(term.name, tuple(map(with_marks, term.args)))
        return marked(term) if isinstance(term, int) else term

    return _literal(goal.name, show(with_marks(goal)))


def _steps(
    reducer: str, goal: str, value: Variable | None, result: Variable, decimals: int | None
) -> list[tuple[str, str]]:
    """The name and the text of each goal that computes the result."""
    answer, total, count = (marked(result + n) for n in range(3))

    def reduced(template: str, into: str) -> tuple[str, str]:
        return "aggregate_all", f"aggregate_all({template}, {goal}, {into})"

    if value is None:
        return [reduced("count", answer)]
    term = marked(value)
    if reducer != "mean" and decimals is None:
        return [reduced(f"{reducer}({term})", answer)]
    divisor = f"float({count})"
    if decimals is not None:
        term, divisor = f"round({term} * 1.0e{decimals})", f"({count} * 1.0e{decimals})"
    if reducer == "sum":
        return [reduced(f"sum({term})", total), ("is", f"{answer} is {total} / 1.0e{decimals}")]
    return [
        reduced(f"r(sum({term}), count)", f"r({total}, {count})"),
        (">", f"{count} > 0"),
        ("is", f"{answer} is {total} / {divisor}"),
    ]


def marked(variable: Variable) -> str:
    return f"{_MARK}{variable}{_MARK}"


def _literal(name: str, text: str) -> Literal:
    """A flat literal whose template is the text, with an argument for each marked variable."""
    pieces = re.sub("([{}])", r"\1\1", text).split(_MARK)
    args = tuple(map(int, pieces[1::2]))
    pieces[1::2] = [f"{{{place}}}" for place in range(len(args))]
    return Literal(Predicate(name, len(args), "".join(pieces)), args)
