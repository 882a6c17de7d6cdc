"""The Prolog that adds up a weighted model's points, which ends its `best.pl`.

Every name is the target's with a suffix: `churn_points`, `churn_score`, `churn_probability`.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from gelog.logic.printing import letter, rule_text
from gelog.logic.programs import Predicate
from gelog.logic.terms import atom, unquote

# How a sum of points becomes an answer. With several classes, `logistic` is the softmax.
Link: TypeAlias = Literal["logistic", "identity", "log"]
MAX_EXPONENT = 700  # past it exp() overflows or rounds to 0, which some systems take for an error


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


def class_lines(target: Predicate, classes: Sequence[str], last_rule: int) -> Iterator[str]:
    """For a table's classes: the one with the highest score, and each one's probability."""
    score = call(target, "score", "Row", "C", "S")
    highest = f"aggregate_all(max(S, C), {score}, max(_, Best))"
    yield "% The class with the most points is the answer; of equals, the first."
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


def truth_lines(target: Predicate, last_rule: int) -> Iterator[str]:
    """For a target of a Prolog task: whether it holds, and how probably."""
    args = [letter(position) for position in range(target.arity)]
    score = call(target, "score", *args, "Score")
    yield "% It holds if its points add up to more than 0."
    yield rule_text(call(target, "", *args), [score, "Score > 0"])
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
