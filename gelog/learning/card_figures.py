"""What the training rows say of a card's blocks: how much each matters, and who is in each bin."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from gelog.coverage.arrays import Flags, Floats
from gelog.learning.confirming import contributions_of
from gelog.logic.programs import Clause, Literal, Program
from gelog.logic.terms import WHOLE_NUMBER, atom
from gelog.model.card import EMPTY, Block, blocks_of
from gelog.model.estimates import Contribution
from gelog.model.model import BlockFigures, Model, Points, RuleSet
from gelog.session import Session
from gelog.task.examples import Examples

SAMPLE = 20_000  # rows


def card_figures(
    session: Session, model: Model, examples: Examples, by_rule: Sequence[Contribution]
) -> list[BlockFigures]:
    """`by_rule` has the points of these examples."""
    assert model.schema
    blocks, outcomes = blocks_of(model), examples.amounts
    if outcomes is None and len(model.rule_sets) == 1:
        outcomes = 1.0 * (
            examples.labels == model.schema.classes.index(str(model.rule_sets[0].label))
        )
    probes = [probe for block in blocks for probe in _probes(block)]
    clauses = tuple(clause for clause, _ in probes)
    names = [dict.fromkeys(clause.variables, "Value") for clause in clauses]
    asking = RuleSet(examples.predicate, Program(clauses), names, points=[p for _, p in probes])
    answers = iter(
        contributions_of(session, replace(model, rule_sets=[asking]), examples, False).by_rule
    )
    found = []
    for block in blocks:
        members = _members(block, [next(answers) for _ in _probes(block)], by_rule)
        totals = np.zeros((len(model.rule_sets), len(examples)))
        for rule in block.rules:
            place = [each is rule.owner for each in model.rule_sets].index(True)
            totals[place] += by_rule[rule.number - 1].points
        importance = np.abs(totals - totals.mean(axis=1, keepdims=True)).mean()
        shares = [_rounded(each.mean()) for each in members]
        means = [
            None if outcomes is None or not m.any() else _rounded(outcomes[m].mean())
            for m in members
        ]
        found.append(BlockFigures(_rounded(importance), shares, means))
    return found


def _probes(block: Block) -> list[tuple[Clause, Points]]:
    """Rules that give a number's value, or that tell whether a category is known and which it is."""
    if block.reading is None:
        return []
    head, (*links, cell) = block.reading.head, block.reading.body
    if block.is_numeric:
        return [(block.reading, Points(1.0, int(cell.args[1])))]
    values = [
        v if WHOLE_NUMBER.fullmatch(v) else atom(v) for each in block.bins for v in each.values
    ]
    tests = [Clause(head, (*links, Literal(cell.predicate, (cell.args[0], v)))) for v in values]
    return [(clause, Points(1.0)) for clause in (block.reading, *tests)]


def _members(
    block: Block, answers: Sequence[Contribution], by_rule: Sequence[Contribution]
) -> list[Flags]:
    """The rows in each bin."""
    if block.reading is None:
        return [by_rule[block.rules[0].number - 1].holds]
    (_, known, numbers), *tests = answers
    if block.is_numeric:
        return [
            ~known if b.text == EMPTY else known & (numbers > b.low) & (numbers <= b.high)
            for b in block.bins
        ]
    by_value = dict(zip((v for each in block.bins for v in each.values), (e.holds for e in tests)))
    unnamed = known & ~np.any([np.zeros_like(known), *by_value.values()], axis=0)
    return [
        *(
            np.any([unnamed & b.others, *map(by_value.__getitem__, b.values)], axis=0)
            for b in block.bins[:-1]
        ),
        ~known,
    ]


def _rounded(number: float | Floats) -> float:
    return float(f"{number:.4g}")
