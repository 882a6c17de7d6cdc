"""A theory of the user's as the program to begin from. It is taken as written, whatever the bias."""

from collections.abc import Collection, Sequence
from pathlib import Path

from gelog.errors import GelogError, suggestion
from gelog.files import read_text
from gelog.finding import Finding
from gelog.logic.given import Given
from gelog.logic.helpers import NotStratified, definitions_from, renamed
from gelog.logic.language import Language
from gelog.logic.programs import Clause, Literal, Predicate
from gelog.logic.terms import Compound, Term, as_compound, atom, show, unquote
from gelog.model.flattening import CUT, Flattener
from gelog.model.inferred_modes import helper_modes, undeclared_modes
from gelog.model.theory import (
    WrittenRule,
    directive_of,
    predicate_of,
    rule_of,
    subterms,
    without_class,
)
from gelog.model.vocabulary import HEADING
from gelog.model.written_aggregates import written_aggregates
from gelog.prolog.goals import only_computes
from gelog.prolog.session import Prolog

HARMLESS = ("encoding", "dynamic", "discontiguous", "multifile", "style_check", "table", "module")
DECLARATIONS = (Predicate("modeh", 2), Predicate("modeb", 2))  # as in a run's helpers.pl


class StartTheory:
    """The file of `--start`. It is read as data: its directives are never run."""

    def __init__(self, prolog: Prolog, path: Path, targets: Collection[Predicate]) -> None:
        """In a task with classes, a target has one more argument here: the class."""
        self.prolog, self.path, self.targets = prolog, path, targets
        self.rules: list[WrittenRule] = []
        self.tabled: set[Predicate] = set()
        self.findings: list[Finding] = []
        declared: set[Predicate] = set()
        self._loadable = len(targets) == 1
        self._text, heading, _ = read_text(path).partition(f"\n{HEADING}")
        for term, place in prolog.read_terms(path):
            if heading and int(place.rpartition(":")[2]) > self._text.count("\n") + 1:
                break  # the rest is a copy of the vocabulary
            if directive := directive_of(term):
                named = _indicated(directive) if directive.name in ("table", "dynamic") else set()
                declared |= named
                if directive.name == "table":
                    self.tabled |= named
                self._check_directive(directive, place)
                self._loadable &= directive.name != "module"
            elif as_compound(term).name in ("-->", "=>"):
                arrow = as_compound(term).name
                raise GelogError(
                    f"{place}: gelog cannot start from {arrow} rules. Write it with :-."
                )
            elif predicate_of(term) in DECLARATIONS:
                self._loadable = False
            else:
                self.rules.append(rule_of(term, place))
        defined = {rule.predicate for rule in self.rules}
        if (defined | declared).isdisjoint(targets):
            wanted = " or ".join(map(str, targets))
            hint = suggestion(wanted, map(str, defined)).replace("Did you mean", "Is it")
            raise GelogError(f"{path}: there is no clause for {wanted} to start from.{hint}")
        if unused := defined - {rule.predicate for rule in _needed(self.rules, targets)}:
            names = ", ".join(sorted(map(str, unused)))
            self.findings.append(Finding(f"{path}: no target calls {names}, so that is left out."))

    def given(self, language: Language, label: str | None, settled: Collection[str]) -> Given:
        """The theory for the language's target, or for one class after the `settled` ones."""
        target, rules = language.target, self.rules
        if label is not None:
            rules = _for_class(rules, target, label, settled)
        # A target that was learned earlier is part of the kb by now.
        learned = {each for each in self.targets if each != target and each in language.modes}
        rules = _needed([rule for rule in rules if rule.predicate not in learned], [target])
        aggregates = written_aggregates(
            self.prolog, [r for r in rules if r.predicate != target], language
        )
        rules = [rule for rule in rules if rule.predicate not in aggregates]
        cyclic: list[Predicate] = []
        stratified = True
        while True:
            placed = Flattener(self.prolog, language, rules, cyclic).clauses
            placed = [(renamed(clause, aggregates), place) for clause, place in placed]
            self._check_calls(placed, language)
            clauses, tabled = _with_cuts_in_a_helper([c for c, _ in placed], target, self.tabled)
            modes = helper_modes(clauses, language)
            try:
                program = definitions_from(
                    clauses, target, modes, tabled, keep_names=True, stratified=stratified
                )
            except NotStratified as error:
                if self.tabled:
                    raise GelogError(f"{self.path}: {error}. Write it without tabling.") from None
                stratified = error.predicate not in cyclic  # or the theory itself negates it
                cyclic.append(error.predicate)
            else:
                whole = self._loadable and label is None and not self.findings
                text = self._text if whole else ""
                return Given(program, undeclared_modes(program, language), target in tabled, text)

    def _check_directive(self, directive: Compound, place: str) -> None:
        library = (
            directive.name == "use_module" and as_compound(directive.args[0]).name == "library"
        )
        if directive.name == "table" and not _indicated(directive):
            raise GelogError(f"{place}: gelog can start only from plain tables, as in `table p/2`.")
        if directive.name not in HARMLESS and not library:
            text = f"{place}: a theory to start from is only read, so this directive was not run."
            self.findings.append(Finding(text))

    def _check_calls(self, placed: list[tuple[Clause, str]], language: Language) -> None:
        """Beside its own predicates and the kb's, a theory may call built-ins that only compute."""
        prolog, own = self.prolog, {language.target, *(c.head.predicate for c, _ in placed)}
        in_kb = prolog.user_predicates()
        for clause, place in placed:
            for called in (each.predicate for each in clause.body):
                if called in own or called in language.modes or called == CUT or called.aggregate:
                    continue
                kind, _, missing = prolog.definition(called)
                if kind == "undefined" or missing:
                    name = missing[0] if missing else str(called)
                    hint = (
                        suggestion(name, [*in_kb, *map(str, own)])
                        or " Define it there or in the kb."
                    )
                    raise GelogError(f"{place}: {name} is not defined.{hint}")
                harmless = kind != "impure" or str(called) in in_kb
                if not harmless and not only_computes(prolog, called):
                    raise GelogError(
                        f"{place}: no mode allows {called}, and it may do more than compute. "
                        "Remove it, or call it from a predicate of the kb."
                    )


def _indicated(directive: Compound) -> set[Predicate]:
    """The predicates that a directive names as `name/arity`."""
    pairs = [t.args for t in subterms(directive.args) if isinstance(t, Compound) and t.name == "/"]
    return {Predicate(show(p[0]), int(show(p[-1]))) for p in pairs if show(p[-1]).isdecimal()}


def _needed(rules: Sequence[WrittenRule], roots: Collection[Predicate]) -> list[WrittenRule]:
    """The rules for the roots, and for every name that those mention."""
    chosen: list[WrittenRule] = []
    names: set[str] = set()
    while chosen != (more := [r for r in rules if r.predicate in roots or r.head.name in names]):
        chosen = more
        names = {as_compound(term).name for rule in chosen for term in subterms(rule.goals)}
    return chosen


def _for_class(
    rules: Sequence[WrittenRule], target: Predicate, label: str, settled: Collection[str]
) -> list[WrittenRule]:
    """An ordered list as rules for one class. Each gives way to the other classes' rules above it."""
    found: list[WrittenRule] = []
    above: list[WrittenRule] = []
    for rule in rules:
        if rule.predicate != Predicate(target.name, target.arity + 1):
            found.append(rule)
            continue
        if (split := without_class(rule)) is None:
            raise GelogError(
                f"{rule.place}: this rule computes its class. Write one for each class, with the "
                "class in its head."
            )
        rule, own = split[0], unquote(split[1])
        if own == label:
            name = atom(f"{unquote(target.name)}_{len(above)}_rules_above")
            named = [each._replace(head=Compound(name, each.head.args)) for each in above]
            found += [each for each in named if each not in found]
            unless: list[Term] = (
                [Compound("\\+", (Compound(name, rule.head.args),))] if above else []
            )
            if rule.goals or unless:
                found.append(rule._replace(goals=(*rule.goals, *unless)))
        elif own not in settled:
            above.append(rule)
    return found


def _with_cuts_in_a_helper(
    clauses: list[Clause], target: Predicate, tabled: set[Predicate]
) -> tuple[list[Clause], set[Predicate]]:
    """The target's clauses are scored one by one, so those that cut each other off become a helper."""
    own = [clause for clause in clauses if clause.head.predicate == target]
    if not any(literal.predicate == CUT for clause in own for literal in clause.body):
        return clauses, tabled
    whole, args = (
        Predicate(atom(f"{unquote(target.name)}_given"), target.arity),
        range(target.arity),
    )
    call = Clause(Literal(target, tuple(args)), (Literal(whole, tuple(args)),))
    moved = [renamed(clause, {target: whole}) for clause in clauses]
    return [call, *moved], {whole if each == target else each for each in tabled}
