"""A task from Prolog files: gelog's own, a Popper folder, or Aleph's files."""

import re
from dataclasses import replace
from pathlib import Path

from gelog.errors import GelogError, suggestion
from gelog.files import existing, read_text
from gelog.logic.programs import Predicate
from gelog.logic.terms import CONS, Term, chain, unquote
from gelog.prolog.reading import Declaration, LoadError
from gelog.prolog.session import Prolog
from gelog.settings import TaskSettings
from gelog.task.declarations import (
    add_body_modes,
    described,
    is_obeyed,
    read_declarations,
    refuse_unsupported,
    settings_in,
)
from gelog.task.examples import (
    ByTarget,
    Labelled,
    aleph_examples,
    example_files,
    no_examples,
    parse_examples,
    read_examples,
)
from gelog.task.held_out import read_held_out
from gelog.task.other_tools import refuse_ilasp, refuse_other_language
from gelog.task.task import Bias, Task

MAX_BIAS_BYTES = 64 << 20
_POPPERS = re.compile(r"(?m)^[^%\n]*\bhead_pred\s*\(")
_ALEPHS = re.compile(r"(?m)^[^%\n]*\b(mode[hb]?\s*\((?!\s*[a-z]\w*\s*,\s*\d)|determination\s*\()")


def read_prolog_task(settings: TaskSettings, prolog: Prolog) -> Task:
    kb, examples, bias_file, dialect = _locate(settings)
    given = [*kb, *(file for file, _ in examples), *filter(None, [bias_file])]
    refuse_ilasp(given)
    try:
        files, declarations = prolog.load(kb, dialect)
    except LoadError as error:
        refuse_unsupported(error.declarations)  # mending the error would not help
        refuse_other_language(given, str(error))
        raise
    inline = parse_examples(prolog.inline_examples())
    examples += _named_files(declarations, "train") + _files_read_by_aleph(declarations)
    train = _merge(inline, read_examples(prolog, examples))
    bias = _read_bias(settings, prolog, bias_file, declarations, set(train))
    task = Task(prolog, bias, train, {}, kb, dialect, files)
    for file, _ in examples:
        task.data_files += [file, *prolog.files_of_examples[file]]
    read_held_out(task, settings.test, _named_files(declarations, "test"))
    if bias_file:
        task.data_files.append(bias_file)
    _match_targets(task, bias_file or kb[-1], (examples or [(kb[-1], "")])[0][0])
    return task


def _read_bias(
    settings: TaskSettings,
    prolog: Prolog,
    file: Path | None,
    in_kb: list[Declaration],
    targets: set[Predicate],
) -> Bias:
    """From its own file, if it has one. Body modes in further kb files add to another tool's bias."""
    if not (settings.source or file):
        return read_declarations(in_kb, targets, prolog.user_predicates())
    added = _added_modes(settings, in_kb)
    others = [each for each in in_kb if each not in added]
    text = read_text(file, MAX_BIAS_BYTES) if file else ""
    if file and (_POPPERS.search(text) or not _ALEPHS.search(text)):
        from gelog.task.popper import read_popper_bias

        bias = read_popper_bias(file, text, prolog.user_predicates())
    else:
        declarations = prolog.load([file], "aleph").declarations if file else others
        bias = read_declarations(declarations, targets, prolog.user_predicates())
        bias.lenient, bias.limits = True, replace(bias.limits, negation=False, invention=False)
    if file:  # the task's own bias needs no mention if the user has named another
        bias.note_unused(described(d) for d in others if not (settings.bias and is_obeyed(d)))
    add_body_modes(bias, added)
    return bias


def _added_modes(settings: TaskSettings, declarations: list[Declaration]) -> list[Declaration]:
    """The `modeb` lines of those files in `task.kb` that declare no target."""
    files = {Path(each).resolve() for each in settings.kb}
    files -= {each.file.resolve() for each in declarations if each.term.name == "modeh"}
    modes = [each for each in declarations if each.term.name == "modeb" and is_obeyed(each)]
    return [each for each in modes if each.file.resolve() in files]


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
            examples = aleph_examples(stem)
    if settings.examples:
        examples = [pair for path in settings.examples for pair in example_files(path)]
    kb += map(Path, settings.kb)
    if not kb:
        raise GelogError("the config names no task. Set task.kb and task.examples, or task.source.")
    return kb, examples, Path(settings.bias) if settings.bias else bias, dialect


def _named_files(declarations: list[Declaration], role: str) -> Labelled:
    """The files that settings such as `train_pos` name."""
    settings, found = settings_in(declarations), Labelled()
    for label in ("pos", "neg"):
        if declaration := settings.get(f"{role}_{label}"):
            found += _files_named(declaration.term.args[1], declaration.file.parent, label)
    return found


def _files_read_by_aleph(declarations: list[Declaration]) -> Labelled:
    """The examples of `read_all(Stem)`, `read_all(Kb, Examples)` and `read_all(Kb, Pos, Neg)`."""
    found = []
    for term, file, _ in declarations:
        if term.name == "read_all":
            positives = term.args[1] if len(term.args) == 3 else term.args[-1]
            found += _files_named(positives, file.parent, "pos")
            negatives = _files_named(term.args[-1], file.parent, "neg")
            found += [pair for pair in negatives if pair[0].is_file()]
    return found


def _files_named(names: Term, folder: Path, label: str) -> Labelled:
    """From one name or a list, with or without the suffix."""
    found = []
    for name in chain(names, CONS):
        if name != "[]":
            file = folder / unquote(name)
            suffixed = Path(f"{file}.{'f' if label == 'pos' else 'n'}")
            found.append((suffixed if suffixed.exists() else file, label))
    return found


def _merge(one: ByTarget, other: ByTarget) -> ByTarget:
    return one | {p: one[p] + each if p in one else each for p, each in other.items()}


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
