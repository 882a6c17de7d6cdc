"""Programs as Prolog text."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from gelog.logic.helpers import mode_of, renamed
from gelog.logic.language import Language
from gelog.logic.modes import call_text
from gelog.logic.naming import helper_names
from gelog.logic.programs import Clause, Literal, Predicate, Program
from gelog.logic.terms import Variable

LINE = 88


def letter(variable: Variable) -> str:
    return chr(65 + variable % 26) + (str(variable // 26) if variable >= 26 else "")


def literal_text(literal: Literal, names: Mapping[Variable, str] | None = None) -> str:
    name = names.__getitem__ if names else letter
    args = [arg if isinstance(arg, str) else name(arg) for arg in literal.args]
    call = call_text(literal.predicate, args)
    return f"\\+ {call}" if literal.negated else call


@functools.lru_cache(1 << 14)
def clause_text(clause: Clause) -> str:
    """One line with no full stop, and each variable under its own label."""
    head = literal_text(clause.head)
    return f"{head} :- {', '.join(map(literal_text, clause.body))}" if clause.body else head


def program_text(program: Program) -> str:
    """One line, with the helpers' clauses after the target's."""
    return " ".join(clause_texts(program))


def clause_lengths(program: Program) -> tuple[int, ...]:
    """Stored beside `program_text`, these let a reader take it apart without parsing it."""
    return tuple(map(len, clause_texts(program)))


def split_text(text: str, lengths: Sequence[int]) -> list[str]:
    """The clauses of a `program_text`. Format 1 stored no lengths, so its programs stay whole."""
    if not lengths:
        return [text] if text else []
    starts = itertools.accumulate((length + 1 for length in lengths), initial=0)
    return [text[start : start + length] for start, length in zip(starts, lengths)]


def clause_texts(program: Program) -> list[str]:
    clauses = program.all_clauses
    if len(clauses) > len(program.clauses):
        names = helper_names(program.helpers)
        clauses = tuple(with_names(clause, names) for clause in clauses)
    return [clause_text(clause) + "." for clause in clauses]


def with_names(clause: Clause, names: Mapping[Predicate, str]) -> Clause:
    """The clause as it is shown: its helpers are plain predicates under these names."""
    return renamed(clause, {old: Predicate(name, old.arity) for old, name in names.items()})


def rule_text(head: str, body: Sequence[str]) -> str:
    """A clause laid out for reading."""
    if not body:
        return f"{head}."
    line = f"{head} :- {', '.join(body)}."
    return line if len(line) <= LINE else f"{head} :-\n    " + ",\n    ".join(body) + "."


def definition_text(clause: Clause, names: Mapping[Variable, str]) -> str:
    """A clause laid out for reading. One that begins by taking an argument apart does so in its head."""
    args = [arg if isinstance(arg, str) else names[arg] for arg in clause.head.args]
    occurrences = Counter(v for literal in (clause.head, *clause.body) for v in literal.variables)
    body = list(clause.body)
    while body and _unifies(body[0]):
        variable = body[0].args[0]
        if not (isinstance(variable, int) and variable in clause.head.args):
            break
        if occurrences[variable] != 2:
            break
        text = literal_text(body.pop(0), names)
        args[clause.head.args.index(variable)] = text.removeprefix(f"{names[variable]} = ")
    head = call_text(clause.head.predicate, args)
    return rule_text(head, [literal_text(each, names) for each in body])


def _unifies(literal: Literal) -> bool:
    """Whether it is `First = Term`, for its first argument."""
    name, template = literal.predicate.name, literal.predicate.template
    return name == "=" and not literal.negated and (not template or template.startswith("{0} = "))


def readable_names(
    clause: Clause, language: Language, head_names: Sequence[str] = ()
) -> dict[Variable, str]:
    """Names from the user or else from the types, and `_` for a variable that is used once."""
    uses = Counter(v for literal in (clause.head, *clause.body) for v in literal.variables)
    if aggregate := clause.head.predicate.aggregate:
        types, head_names = dict(enumerate(aggregate.types)), ()
    else:
        if clause.head.predicate.definition:
            language, head_names = language.with_head(mode_of(clause.head.predicate)), ()
        types = language.scope(clause.head, clause.body).types
    given = {a: name for a, name in zip(clause.head.args, head_names) if isinstance(a, int)}
    stems = {
        variable: _variable_name(given.get(variable) or types.get(variable, ""))
        for variable in clause.variables
        if uses[variable] > 1
    }
    counts, taken = Counter(stems.values()), set[str]()
    names = dict.fromkeys(clause.variables, "_")
    for variable, stem in stems.items():
        options = (f"{stem}{n + 1}" if stem else letter(n) for n in range(len(uses) * 2 + 1))
        alone = [stem] if stem and counts[stem] == 1 else []
        names[variable] = next(name for name in (*alone, *options) if name not in taken)
        taken.add(names[variable])
    return names


def _variable_name(text: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))
    return name if name[:1].isalpha() else ""
