"""Labelled examples of one target."""

import functools
import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gelog.logic.programs import Predicate
from gelog.prolog.session import Prolog

Indices: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Examples:
    """Splits and samples are stratified by `labels`, so an amount's label is its tenth."""

    predicate: Predicate
    args: NDArray[np.object_]  # a row of canonical texts for each example
    labels: NDArray[np.intp]  # 1 and 0 for positive and negative, or else the class's number
    amounts: Floats | None = None  # if the target is an amount
    weights: Floats | None = None  # how much each counts, above 0; None if all count alike
    own_facts: bool = False  # they are about a test folder's facts, and not those of training
    rows: Indices | None = None  # each one's place in its table, which saves looking it up

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Examples":
        if isinstance(which, np.ndarray) and which.dtype == bool:
            if len(which) == len(self) and which.all():
                return self
            which = np.flatnonzero(which)
        amounts = None if self.amounts is None else self.amounts[which]
        weights = None if self.weights is None else self.weights[which]
        args, labels = self.args[which], self.labels[which]
        rows = None if self.rows is None else self.rows[which]
        return Examples(self.predicate, args, labels, amounts, weights, self.own_facts, rows)

    def __add__(self, other: "Examples") -> "Examples":
        args = np.concatenate([self.args, other.args])
        labels = np.concatenate([self.labels, other.labels])
        amounts = weights = None
        if self.amounts is not None and other.amounts is not None:
            amounts = np.concatenate([self.amounts, other.amounts])
        if self.weights is not None or other.weights is not None:
            weights = np.concatenate([self.weights_or_ones, other.weights_or_ones])
        return Examples(self.predicate, args, labels, amounts, weights)

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def positives(self) -> int:
        return int(np.count_nonzero(self.labels))

    def goals(self) -> list[str]:
        name = self.predicate.name
        if not self.predicate.arity:
            return [name] * len(self)
        return [f"{name}({args})" for args in map(",".join, self.args.tolist())]

    def against_rest(self, label: int) -> "Examples":
        return replace(self, labels=(self.labels == label).astype(np.intp))

    def positives_first(self) -> "Examples":
        return self[np.argsort(-self.labels, kind="stable")]

    def shuffled_classes(self, seed: int, most: int | None = None) -> list[Indices]:
        """The positions of each class's examples, in an order that the seed fixes.

        If only the first `most` of each class are needed, it may leave out others.
        """
        keys, places = _random_keys(seed, len(self)), np.arange(len(self))
        if most is not None and len(self) > 4 * most:
            counts = np.bincount(self.labels)
            shares = ((1.2 * most + 50) / counts.clip(1)).clip(max=1)
            early = np.flatnonzero(keys <= (shares * (2**32 - 1)).astype(np.uint32)[self.labels])
            found = np.bincount(self.labels[early], minlength=len(counts))
            if (found >= counts.clip(max=most)).all():
                keys, places = keys[early], early
        # With its position in the low bits, a key needs no stable sort, which is far slower.
        packed = keys.astype(np.uint64) << 32 | places.astype(np.uint64)
        order = np.sort(packed).astype(np.uint32).astype(np.intp)
        order = order[np.argsort(self.labels[order].astype(np.uint16), kind="stable")]
        return np.split(order, np.flatnonzero(np.diff(self.labels[order])) + 1)

    def split(self, share: float, seed: int) -> tuple["Examples", "Examples"]:
        """The rest, and a stratified share. Every class keeps an example in the rest."""
        held = np.zeros(len(self), bool)
        for members in self.shuffled_classes(seed):
            held[members[: min(round(share * len(members)), len(members) - 1)]] = True
        return self[~held], self[held]

    def sample(self, size: int, seed: int) -> Indices:
        """About `size` positions. Small classes are kept whole, and the others share the rest."""
        chosen, classes = [], self.shuffled_classes(seed, most=size)
        if len(classes) > 1:
            counts = np.bincount(self.labels)
            classes.sort(key=lambda members: counts[self.labels[members[0]]])
        for done, members in enumerate(classes):
            chosen.append(members[: size // (len(classes) - done)])
            size -= len(chosen[-1])
        return np.sort(np.concatenate(chosen))


ByTarget: TypeAlias = dict[Predicate, Examples]
Labelled: TypeAlias = list[tuple[Path, str]]  # files, each with the label of its bare facts


@functools.lru_cache(4)
def _random_keys(seed: int, count: int) -> NDArray[np.uint32]:
    return np.frombuffer(random.Random(seed).randbytes(4 * count), "<u4")


def tenths(amounts: Floats) -> Indices:
    """Which tenth of the known amounts each lies in, from 0 to 9; -1 for NaN."""
    known = ~np.isnan(amounts)
    labels = np.full(len(amounts), -1, np.intp)
    if known.any():
        bounds = np.quantile(amounts[known], np.arange(1, 10) / 10)
        labels[known] = np.searchsorted(bounds, amounts[known])
    return labels


def no_examples(predicate: Predicate) -> Examples:
    return Examples(predicate, np.empty((0, predicate.arity), object), np.empty(0, np.intp))


def aleph_examples(stem: Path) -> Labelled:
    pairs = [(Path(f"{stem}.f"), "pos"), (Path(f"{stem}.n"), "neg")]
    return [pair for pair in pairs if pair[0].exists()]


def example_files(path: str | None) -> Labelled:
    """The file, or else Aleph's pair that it names."""
    if path is None:
        return []
    file = Path(path)
    if file.suffix in (".f", ".n") and file.exists():
        return aleph_examples(file.with_suffix(""))
    return [(file, "none")] if file.exists() else aleph_examples(file) or [(file, "none")]


def read_examples(prolog: Prolog, files: Iterable[tuple[Path, str]]) -> ByTarget:
    """Examples from files, each given with the label of its bare facts (`none` refuses them)."""
    texts = {file.resolve(): (file, prolog.read_examples(file, label)) for file, label in files}
    for path, (file, _) in list(texts.items()):
        if path in texts:  # a file that another one loads counts once, as it does for consult/1
            for loaded in prolog.files_of_examples[file]:
                texts.pop(loaded.resolve(), None)
    return parse_examples("".join(text for _, text in texts.values()))


def parse_examples(text: str) -> ByTarget:
    """Examples from the lines that `Prolog.read_examples` gives."""
    cells = np.array(text.replace("\t\n", "\t\n\t").split("\t")[:-1], object)
    ends = np.flatnonzero(cells == "\n")
    starts = np.concatenate([[0], ends + 1])[:-1].astype(np.intp)
    names, arities = cells[starts + 1], ends - starts - 2
    found: ByTarget = {}
    while len(starts):
        predicate = Predicate(names[0], int(arities[0]))
        alike = (names == predicate.name) & (arities == predicate.arity)
        args = cells[starts[alike, None] + 2 + np.arange(predicate.arity)]
        found[predicate] = Examples(
            predicate, args, (cells[starts[alike]] == "pos").astype(np.intp)
        )
        starts, names, arities = starts[~alike], names[~alike], arities[~alike]
    return found
