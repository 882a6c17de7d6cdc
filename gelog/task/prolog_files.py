"""A task from Prolog files: gelog's own, a Popper folder, or Aleph's files."""

import re
from dataclasses import replace
from pathlib import Path

from gelog.errors import GelogError, suggestion
from gelog.files import existing, read_text
from gelog.logic.programs import Predicate
from gelog.logic.terms import CONS, as_compound, chain, show, unquote
from gelog.prolog.session import Declaration, LoadError, Prolog
from gelog.settings import TaskSettings
from gelog.task.declarations import read_declarations, refusal, refuse_unsupported
from gelog.task.examples import ByTarget, no_examples, parse_examples, read_examples
from gelog.task.task import Bias, Task

MAX_BIAS_BYTES = 64 << 20
Labelled = list[tuple[Path, str]]


def read_prolog_task(settings: TaskSettings, prolog: Prolog) -> Task:
    kb, examples, bias_file, dialect = _locate(settings)
    text = read_text(bias_file, MAX_BIAS_BYTES) if bias_file else ""
    in_popper = not re.search(r"(?m)^[^%\n]*\bmode[hb]?\s*\(", text)
    try:
        files, declarations = prolog.load(kb, dialect)
    except LoadError as error:
        refuse_unsupported(error.declarations)  # mending the error would not help
        raise
    examples += _named_files(declarations, "train")
    train = _merge(_inline_examples(declarations), read_examples(prolog, examples))
    if bias_file and in_popper:
        from gelog.task.popper import read_popper_bias

        bias = read_popper_bias(bias_file, text)
    else:
        if bias_file:
            declarations = prolog.load([bias_file], "aleph").declarations
        bias = read_declarations(declarations, set(train))
        bias.constrained |= _apply_hooks(bias, prolog, kb[-1])
        if settings.source or bias_file:
            bias.lenient, bias.limits = True, replace(bias.limits, negation=False)
    tests = example_files(settings.test) or _named_files(declarations, "test")
    data = [file for file, _ in examples + tests] + [bias_file] * bool(bias_file)
    task = Task(prolog, bias, train, read_examples(prolog, tests), kb, dialect, files)
    task.data_files = [file for file in data if file]
    _match_targets(task, bias_file or kb[-1], (examples or [(kb[-1], "")])[0][0])
    return task


def _locate(settings: TaskSettings) -> tuple[list[Path], Labelled, Path | None, str]:
    kb: list[Path] = []
    examples: Labelled = []
    bias, dialect = None, "prolog"
    source = Path(settings.source) if settings.source else None
    if source and source.is_dir():
        kb, examples = [source / "bk.pl"], [(source / "exs.pl", "none")]
        bias = source / "bias.pl"
    elif source:
        stem = source.with_suffix("") if source.suffix in (".b", ".f", ".n") else source
        background = Path(f"{stem}.b")
        dialect = "aleph"
        if source.is_file() and stem == source:
            kb = [source]
        else:
            kb = [existing(background if background.exists() or stem != source else source)]
            examples = _aleph_examples(stem)
    if settings.examples:
        examples = [pair for path in settings.examples for pair in example_files(path)]
    kb += map(Path, settings.kb)
    if not kb:
        raise GelogError("the config names no task. Set task.kb and task.examples, or task.source.")
    return kb, examples, Path(settings.bias) if settings.bias else bias, dialect


def _aleph_examples(stem: Path) -> Labelled:
    pairs = [(Path(f"{stem}.f"), "pos"), (Path(f"{stem}.n"), "neg")]
    return [pair for pair in pairs if pair[0].exists()]


def example_files(path: str | None) -> Labelled:
    if path is None:
        return []
    file = Path(path)
    if file.suffix in (".f", ".n") and file.exists():
        return _aleph_examples(file.with_suffix(""))
    return [(file, "none")] if file.exists() else _aleph_examples(file) or [(file, "none")]


def _named_files(declarations: list[Declaration], role: str) -> Labelled:
    """The files that settings such as `train_pos` name."""
    found = []
    for term, place in declarations:
        if term.name in ("set", "aleph_set") and term.args[0] in (f"{role}_pos", f"{role}_neg"):
            label, folder = str(term.args[0])[-3:], Path(place).parent
            for name in chain(term.args[1], CONS):
                file = folder / unquote(name)
                suffixed = Path(f"{file}.{'f' if label == 'pos' else 'n'}")
                found += [(suffixed if suffixed.exists() else file, label)] * (name != "[]")
    return found


def _inline_examples(declarations: list[Declaration]) -> ByTarget:
    lines = []
    for term, _ in declarations:
        if term.name in ("pos", "neg"):
            goal = as_compound(term.args[0])
            lines.append("\t".join([term.name, goal.name, *map(show, goal.args), "\n"]))
    return parse_examples("".join(lines))


def _merge(one: ByTarget, other: ByTarget) -> ByTarget:
    return one | {p: one[p] + each if p in one else each for p, each in other.items()}


def _apply_hooks(bias: Bias, prolog: Prolog, file: Path) -> bool:
    """Refuse or ignore Aleph's hooks, and tell whether prune/1 is there."""
    defined = prolog.user_predicates()
    declared = {str(mode.predicate) for mode in bias.body}
    if "cost/3" in defined and "cost/3" not in declared and "set(evalfn)" in bias.ignored:
        raise refusal(str(file), "cost/3 replaces the measure of a clause")
    if "refine/2" in defined and "set(refine)" in bias.ignored:
        if not bias.body:
            raise refusal(str(file), "refine/2 stands in for modes")
        bias.ignored.append("refine/2")
    return "prune/1" in defined and "prune/1" not in declared


def _match_targets(task: Task, bias_file: Path, examples_file: Path) -> None:
    """Every example needs a head mode, and some head mode needs positive examples."""
    heads = [head.predicate for head in task.bias.heads]
    if not any(examples.positives for examples in task.train.values()):
        kind = "positive examples" if task.train else "examples"
        raise GelogError(f"{examples_file}: the task has no {kind}. Add lines like pos(p(a)).")
    if not heads:
        raise GelogError(
            f"{bias_file}: no target is declared. Add a line such as "
            f"{_head_line(next(iter(task.train)))} or Popper's head_pred."
        )
    for predicate, examples in [*task.train.items(), *task.test.items()]:
        if predicate not in heads:
            hint = suggestion(str(predicate), map(str, heads))
            kind = "example" if examples is task.train.get(predicate) else "test example"
            raise GelogError(
                f"{bias_file}: the {kind} {examples[:1].goals()[0]} is of {predicate}, which is "
                f"not a target.{hint or f' Add a line such as {_head_line(predicate)}'}"
            )
    for predicate in heads:
        if not task.train.setdefault(predicate, no_examples(predicate)).positives:
            task.bias.notes.append(f"{predicate} has no positive examples, so it gets no rules.")


def _head_line(predicate: Predicate) -> str:
    return f"modeh(1, {predicate.name}({', '.join(['+type'] * predicate.arity)}))."
