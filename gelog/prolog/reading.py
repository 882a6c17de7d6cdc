"""What gelog asks SWI-Prolog to load and to read: load.pl and read.pl, as Python sees them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gelog.errors import GelogError
from gelog.files import existing
from gelog.logic.programs import Predicate
from gelog.logic.terms import Compound, Term, as_compound, atom, show, unquote
from gelog.prolog.flat import flat_examples
from gelog.prolog.process import Process

if TYPE_CHECKING:
    from gelog.prolog.lending import Lender

MAX_TERM_DEPTH = 10_000
SHELVED_BYTES = 16 << 20  # from this size on, a kb's flat facts are lent to Prolog and not loaded
SCANNED_BYTES = range(20_000, 256 << 20)  # flat examples in files of these sizes are read in Python
START_AGAIN = "\x04"  # cancels the examples before it: see read.pl


class Declaration(NamedTuple):
    """A directive that is meant for a learner, and not for Prolog."""

    term: Compound
    file: Path
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class LoadError(GelogError):
    """A file could not be loaded as it stands."""

    def __init__(self, message: str, declarations: Sequence[Declaration] = ()) -> None:
        super().__init__(message)
        self.declarations = list(declarations)  # all that the files declare, despite the error


class Loaded(NamedTuple):
    """The files that a load has read, and the declarations that they made."""

    files: list[Path]
    declarations: list[Declaration]


class Reader:
    """The part of `Prolog` that loads the user's files, and reads examples and terms."""

    def __init__(self, process: Process | None = None) -> None:
        self.process = process or Process()
        self.notes: list[str] = []  # on what was passed over in the files so far
        self.files_of_examples: dict[Path, list[Path]] = {}  # those that each one read has loaded
        self.lender: Lender | None = None
        self._shelved: tuple[Sequence[Path], str] = (), ""  # the lender's files and their dialect
        self._fresh = True

    def close(self) -> None:
        self.process.close()

    def load(self, files: Sequence[Path], dialect: str = "prolog") -> Loaded:
        """Consult the files. Each adds to the predicates of those before it, in this call or earlier."""
        request = f"load({_file_list(files)}, {dialect})"
        if not self._fresh or sum(file.stat().st_size for file in files) < SHELVED_BYTES:
            return self._load(request, files)
        from gelog.prolog.lending import lender_of
        from gelog.prolog.outlines import clauses_from

        lender = lender_of(self.process, files, dialect)
        loaded = self._load(request, files)
        if lender:
            lender.rules = clauses_from(self._terms("outline_rules", "reading the rules"))
        self.lender, self._shelved = lender, (files, dialect)
        return loaded

    def stop_lending(self) -> None:
        """Consult the shelved files after all, for code whose needs gelog cannot foresee."""
        if self.lender:
            self.lender = None
            files, dialect = self._shelved
            listed = _file_list(files)
            with self.process.clock.undivided():
                self._load(f"unshelve({listed}), load({listed}, {dialect})", files)

    def load_theory(self, file: Path, dialect: str, targets: Sequence[Predicate]) -> None:
        """Consult a file that replaces the targets, and any other predicate that it defines."""
        names = ",".join(f"({each.name})/{each.arity}" for each in targets)
        self._load(f"undefine([{names}]), load_replacing([{_name(file)}], {dialect})", [file])

    def load_with_rules_of(
        self, files: Sequence[Path], others: Sequence[Path], dialect: str
    ) -> Loaded:
        """Consult the files. For what they do not define, `others` supply rules but no facts."""
        request = f"load_with_rules_of({_file_list(files)}, {_file_list(others)}, {dialect})"
        return self._load(request, files)

    def read_examples(self, file: Path, default: str = "none") -> str:
        """A line for each example, with its label, name and arguments each ending in a tab."""
        doing = f"reading {file.name}"
        if existing(file).stat().st_size in SCANNED_BYTES:
            lines = flat_examples(_readable(file).read_bytes(), default)
            if lines is not None:
                self.files_of_examples[file] = []
                return lines
        reply = self.process.ask(f"read_examples({_name(file)},{default},{MAX_TERM_DEPTH})", doing)
        _, consulted, lines = reply.rpartition(START_AGAIN)
        if consulted and self.lender:
            self.stop_lending()
            return self.read_examples(file, default)
        loaded = self._take_remarks(self._terms("remarks", doing)) if consulted else []
        self.files_of_examples[file] = [each for each in loaded if not each.samefile(file)]
        return lines

    def inline_examples(self) -> str:
        """As `read_examples`, for those that the last load met in Aleph's sections."""
        return self.process.ask("inline_examples", "reading examples")

    def read_terms(self, file: Path) -> list[tuple[Term, str]]:
        """Each term with its place."""
        terms = self._terms(f"read_terms({_name(file)})", f"reading {file}")
        return [(term.args[1], f"{file}:{term.args[0]}") for term in terms]

    def parse(self, text: str) -> Term:
        try:
            return _decode(self.process.ask(f"parse({atom(text)})", "reading a term"))
        except GelogError as error:
            raise GelogError(f"cannot read {text!r} as a Prolog term: {error}.") from None

    def canonical(self, term: Term) -> str:
        """A ground term as examples and answers spell it."""
        if isinstance(term, str):
            return term
        return self.process.ask(f"canonical(({show(term)}))", "writing a term").removesuffix("\t")

    def _load(self, request: str, files: Sequence[Path]) -> Loaded:
        self.stop_lending()
        self._fresh = False
        doing = "loading " + ", ".join(file.name for file in files)
        terms = self._terms(request, doing, loading=True)
        found = self._take_remarks(terms)
        declarations = [
            Declaration(as_compound(t.args[0]), Path(unquote(t.args[1])), int(str(t.args[2])))
            for t in terms
            if t.name == "declared"
        ]
        if terms and terms[0].name == "problem":
            raise LoadError(unquote(terms[0].args[0]), declarations)
        return Loaded(list(dict.fromkeys([*(f.absolute() for f in files), *found])), declarations)

    def _take_remarks(self, terms: list[Compound]) -> list[Path]:
        """Keep the notes among the terms, and return the files that they name."""
        notes = [unquote(term.args[0]) for term in terms if term.name == "note"]
        self.notes += [note for note in dict.fromkeys(notes) if note not in self.notes]
        return [_readable(Path(unquote(term.args[0]))) for term in terms if term.name == "file"]

    def _terms(self, request: str, doing: str, *, loading: bool = False) -> list[Compound]:
        lines = self.process.ask(request, doing, loading=loading).split("\n")[:-1]
        return [as_compound(_decode(line)) for line in lines]


def _readable(file: Path) -> Path:
    """In SWI-Prolog only LF ends a line, so after a bare CR a comment hides the rest of the file."""
    with existing(file).open("rb") as content:
        if b"\r" in content.readline(1 << 20).rstrip(b"\r\n\0"):
            raise GelogError(
                f"{file}:1: this line ends in CR alone, which Prolog takes for no line end. "
                "Save the file as UTF-8 text with LF or CRLF line ends."
            )
    return file


def _name(file: Path) -> str:
    return atom(str(_readable(file).absolute()))


def _file_list(files: Sequence[Path]) -> str:
    return f"[{','.join(map(_name, files))}]"


def _decode(line: str) -> Term:
    """A term from emit/1's prefix form, read from the right so that depth costs no stack."""
    cells = line.split("\t")[:-1]
    nodes: Iterator[tuple[str, str]] = zip(cells[-2::-2], cells[::-2])
    stack: list[Term] = []
    for arity, name in nodes:
        if arity in ("v", "0"):
            stack.append(int(name) if arity == "v" else name)
        else:
            stack.append(Compound(name, tuple(stack.pop() for _ in range(int(arity)))))
    return stack[0]
