"""The Prolog that adds up a weighted model's points, which ends its `best.pl`.

Every name is the target's with a suffix: `churn_points`, `churn_score`, `churn_probability`.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from gelog.logic.printing import letter, rule_text
from gelog.logic.programs import Predicate
from gelog.logic.terms import atom, unquote

# How a sum of points becomes an answer. With several classes, `logistic` is the softmax.
Link: TypeAlias = Literal["logistic", "identity", "log"]
MAX_EXPONENT = 700  # past it exp() overflows or rounds to 0, which some systems take for an error


class Scale(Struct, frozen=True):
    """The log odds of a card's class are `(score - even) * unit`."""

    even: float = 0.0
    unit: float = 1.0

    @property
    def is_set(self) -> bool:
        return self != Scale()

    @property
    def way(self) -> float:
        """1 if points speak for the class, and -1 if against it."""
        return 1.0 if self.unit > 0 else -1.0


def named_after(target: Predicate, suffix: str, arity: int) -> Predicate:
    return Predicate(atom(f"{unquote(target.name)}_{suffix}"), arity)


def call(target: Predicate, suffix: str, *args: str) -> str:
    """A call of the target or, with a suffix, of a predicate that is named after it."""
    name = named_after(target, suffix, len(args)).name if suffix else target.name
    return f"{name}({', '.join(args)})" if args else name


def number_text(value: float) -> str:
    """The shortest text from which Prolog reads this very number."""
    mantissa, _, exponent = repr(float(value)).partition("e")
    if not exponent:
        return mantissa
    return f"{mantissa}e{int(exponent)}" if "." in mantissa else f"{mantissa}.0e{int(exponent)}"


def class_lines(
    target: Predicate, classes: Sequence[str], last_rule: int, scale: Scale, leads: Sequence[float]
) -> Iterator[str]:
    """For a table's classes: the one with the highest score, and each one's probability."""
    score = call(target, "score", "Row", "C", "S")
    if scale.is_set:
        yield "% The score, on its scale, stands for the log odds."
        head, own = call(target, "log_odds", "Row", atom(classes[1]), "LogOdds"), atom(classes[1])
        formula = f"LogOdds is (Score - {number_text(scale.even)}) * {number_text(scale.unit)}"
        yield call(target, "log_odds", "_", atom(classes[0]), "0") + "."
        yield rule_text(head, [call(target, "score", "Row", own, "Score"), formula])
        score = call(target, "log_odds", "Row", "C", "S")
    highest = f"aggregate_all(max(S, C), {score}, max(_, Best))"
    if any(leads):
        yield "% The logarithm of what it costs to miss each class."
        yield from (
            call(target, "lead", atom(c), number_text(n)) + "." for c, n in zip(classes, leads)
        )
        goals = f"{score}, {call(target, 'lead', 'C', 'Lead')}, Worth is S + Lead"
        highest = f"aggregate_all(max(Worth, C), ({goals}), max(_, Best))"
    most = "least risk" if scale.is_set or any(leads) else "most points"
    yield f"% The class with the {most} is the answer; of equals, the first."
    yield rule_text(call(target, "", "Row", "Class"), [highest, "Class = Best"])
    yield rule_text(
        call(target, "probability", "Row", "Class", "Probability"),
        [
            f"findall(C-S, {score}, Scores)",
            "member(Class-Score, Scores)",
            "aggregate_all(sum(exp(min(S - Score, 700))), member(_-S, Scores), Sum)",
            "Probability is 1 / Sum",
        ],
    )
    yield rule_text(
        call(target, "score", "Row", "Class", "Score"),
        [call(target, "class", "Class"), *_sum(target, ["Row", "Class"], last_rule)],
    )
    yield from (call(target, "class", atom(name)) + "." for name in classes)


def amount_lines(
    target: Predicate, link: Link, last_rule: int, never_negative: bool
) -> Iterator[str]:
    if link == "log":
        yield "% The points add up to the logarithm of the amount."
    else:
        yield "% The points add up to the amount."
    amount = "Amount is exp(Score)" if link == "log" else "Amount = Score"
    if never_negative:
        amount = "Amount is max(Score, 0.0)"
    yield rule_text(call(target, "", "Row", "Amount"), [*_sum(target, ["Row"], last_rule), amount])


def truth_lines(target: Predicate, last_rule: int, cutoff: float) -> Iterator[str]:
    """For a target of a Prolog task: whether it holds, and how probably."""
    args = [letter(position) for position in range(target.arity)]
    score = call(target, "score", *args, "Score")
    least = number_text(cutoff) if cutoff else "0"
    yield f"% It holds if its points add up to more than {least}."
    yield rule_text(call(target, "", *args), [score, f"Score > {least}"])
    yield rule_text(
        call(target, "probability", *args, "Probability"),
        [score, "Probability is 1 / (1 + exp(min(-Score, 700)))"],
    )
    yield rule_text(score, _sum(target, args, last_rule))


def _sum(target: Predicate, args: Sequence[str], last_rule: int) -> list[str]:
    """Goals that bind Score. A rule counts once, however many proofs it has.

    Many a kb has a between/3 of its own, so the built-in is named with its module.
    """
    points = call(target, "points", *args, "Rule", "Points")
    rules = f"(system:between(0, {last_rule}, Rule), once({points}))"
    return [f"aggregate_all(sum(Points), {rules}, Score)"]
