"""A model of tables, completed with their schema."""

import calendar

from msgspec.structs import replace

from gelog.logic.programs import MEMBER, Clause, Literal, Predicate, Program, member_of
from gelog.model.model import Model
from gelog.model.vocabulary import definitions_of
from gelog.task.pairs import Pairs
from gelog.task.tables.schema import ABOVE, AT_MOST, DIFFERS, Column, Schema
from gelog.task.task import Task


def with_schema(model: Model, task: Task) -> Model:
    """The model with all that it needs to read new tables, and with real dates as thresholds."""
    if task.pairs:
        return _with_pairs(model, task.pairs)
    if task.tables is None:
        return model
    schema = task.tables.schema

    def tidy(clause: Clause) -> Clause:
        dated = _dated(clause, schema)
        return _with_sets(dated) if MEMBER in task.bias.limits.negatable else dated

    rule_sets = [
        replace(each, program=Program(tuple(map(tidy, each.program.clauses))))
        for each in model.rule_sets
    ]
    if schema.main.dated and schema.copies and not task.kb:
        uncopied = replace(schema, copies=False)
        if replace(model, schema=schema).is_sql and _can_do_without_copies(model, uncopied):
            schema = uncopied
    return replace(model, rule_sets=rule_sets, schema=schema)


def _with_pairs(model: Model, pairs: Pairs) -> Model:
    (function,) = model.rule_sets
    read = places_read(function.program)
    unused = tuple(name for place, name in enumerate(pairs.inputs) if place not in read)
    vocabulary = definitions_of(model.called())
    return replace(model, pairs=replace(pairs, unused=unused), vocabulary=vocabulary)


def places_read(program: Program) -> set[int]:
    """The places in the target's head whose values matter to some clause."""
    return {
        place
        for clause in program.clauses
        for place, arg in enumerate(clause.head.args)
        if isinstance(arg, str)
        or sum(each.args.count(arg) for each in (clause.head, *clause.body)) > 1
    }


def _can_do_without_copies(model: Model, schema: Schema) -> bool:
    """Whether only histories read the dated rows, so that new data of any size can be predicted."""
    clauses = [clause for each in model.rule_sets for clause in each.program.all_clauses]
    bodies = []
    for clause in clauses:
        aggregate = clause.head.predicate.aggregate
        bodies.append(() if aggregate and aggregate.history else (aggregate or clause).body)
    columns, steps = schema.predicates(), schema.open_steps()
    called = {call.predicate for body in bodies for call in body}.intersection(columns)
    closed = {step.column.predicate for step in schema.steps() if step not in steps}
    return called <= schema.open_predicates() and closed.isdisjoint(each.name for each in called)


def _dated(clause: Clause, schema: Schema) -> Clause:
    dates = {
        each.args[-1]: column for each in clause.body if (column := _date(each.predicate, schema))
    }
    body = []
    for each in clause.body:
        if (
            each.predicate in (AT_MOST, ABOVE)
            and each.variables == [each.args[0]]
            and each.args[0] in dates
        ):
            moment = latest_date(int(float(each.args[1])), dates[each.args[0]].timed)
            each = Literal(each.predicate, (each.args[0], moment), each.negated)
        body.append(each)
    return Clause(clause.head, tuple(body))


def _date(predicate: Predicate, schema: Schema) -> Column | None:
    """The column of dates from which the predicate's last argument comes, if there is one."""
    if aggregate := predicate.aggregate:
        if aggregate.history:
            return None
        binding = [each for each in aggregate.body if each.args[-1] == aggregate.value]
        extreme = binding and aggregate.reducer in ("min", "max")
        return _date(binding[0].predicate, schema) if extreme else None
    _, column = schema.predicates().get(predicate, (None, None))
    return column if column and column.kind == "date" else None


def _with_sets(clause: Clause) -> Clause:
    """Several inequalities on one variable become one test against a set."""
    body = list(clause.body)
    for variable in clause.variables:
        tests = [each for each in body if each.predicate == DIFFERS and not each.negated]
        tests = [each for each in tests if each.variables == [variable] == [each.args[0]]]
        if len(tests) > 1:
            members = sorted(str(each.args[1]) for each in tests)
            body[body.index(tests[0])] = Literal(
                member_of(len(members)), (variable, *members), True
            )
            body = [each for each in body if each not in tests]
    return Clause(clause.head, tuple(body))


def latest_date(threshold: int, timed: bool) -> str:
    """The last real date that is at most the threshold, which parts all dates as that does."""
    digits = f"{threshold:0{14 if timed else 8}}"
    parts = [int(digits[:4]), *(int(digits[n : n + 2]) for n in range(4, len(digits), 2))]

    def last(place: int) -> int:
        return (
            calendar.monthrange(*parts[:2])[1] if place == 2 else (9999, 12, 0, 23, 59, 59)[place]
        )

    for place in range(1, len(parts)):
        if parts[place] > last(place) or (place < 3 and not parts[place]):
            while not parts[place] and place:  # borrow from the month, and then the year
                place -= 1
                parts[place] -= 1
                if parts[place]:
                    place += 1
                    break
            for later in range(place, len(parts)):
                parts[later] = last(later)
            break
    return str(parts[0]) + "".join(f"{part:02}" for part in parts[1:])
