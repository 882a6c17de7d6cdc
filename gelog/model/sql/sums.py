"""The steps of a query that add up a weighted model's points, and give its answer and its reasons."""

from collections.abc import Callable

from gelog.model.card import blocks_of
from gelog.model.model import Model
from gelog.model.reasons import HEADINGS, says, usual_score
from gelog.model.sql.conditions import Sources
from gelog.model.sql.dialects import Dialect
from gelog.model.sql.rules import points_sql
from gelog.model.sql.select import clipped, double
from gelog.model.summing import MAX_EXPONENT
from gelog.task.tables.database import literal
from gelog.task.tables.queries import KEY, ROW, Query

MAX_ARGUMENTS = 100  # SQLite allows a function 127


class Sums:
    """The last of its `steps` has `prediction`, `rule`, `score`, each `share_N` and the reasons."""

    def __init__(
        self, model: Model, dialect: Dialect, sources: Sources, new_name: Callable[[str], str]
    ) -> None:
        self._model, self._dialect, self._new_name = model, dialect, new_name
        values, source = points_sql(model.rules(), sources)
        fields = [f"coalesce({each}, 0) AS points_{n}" for n, each in enumerate(values, 1)]
        self.steps = [Query(new_name("points"), [f"r.{ROW}", KEY, *fields], source)]
        if model.is_amount:
            self._amount()
        else:
            self._classes()
        self._rule()
        self._reasons()

    def _step(self, stem: str, fields: dict[str, str]) -> None:
        named = [f"{value} AS {name}" for name, value in fields.items()]
        self.steps.append(Query(self._new_name(stem), ["*", *named], self.steps[-1].name))

    def _total(self, label: str | None) -> str:
        """Sums go from left to right, as in best.pl."""
        terms = [double(each.intercept) for each in self._model.rule_sets if each.label == label]
        terms += [f"points_{r.number}" for r in self._model.rules() if r.owner.label == label]
        return " + ".join(terms) or double(0)

    def _amount(self) -> None:
        model, amount = self._model, "score"
        self._step("scores", {"score": self._total(None)})
        if model.rule_sets[0].never_negative:
            amount = self._greatest([amount, double(0)])
        if model.link == "log":
            amount = f"exp({clipped(amount, -MAX_EXPONENT, MAX_EXPONENT)})"
        is_high = f"CASE WHEN score > {double(usual_score(model))} THEN 1 ELSE 0 END"
        self._step("amounts", {"prediction": amount, "choice": is_high})

    def _classes(self) -> None:
        """The first class with the highest score under the costs, and each class's probability."""
        model, scale, places = self._model, self._model.scale, range(len(self._model.classes))
        totals = [self._total(label) for label in model.classes]
        score = totals[-1]
        if scale.is_set:
            totals[-1] = f"({score} - {double(scale.even)}) * {double(scale.unit)}"
        self._step("scores", {"score": score, **{f"score_{n}": totals[n] for n in places}})
        scores = [f"score_{n}" for n in places]
        worth = [f"{s} + {double(lead)}" if lead else s for s, lead in zip(scores, model.leads)]
        cases = "".join(f" WHEN {each} THEN {n}" for n, each in enumerate(worth))
        answer = f"CASE {self._greatest(worth)}{cases} END"
        self._step("best", {"best": self._greatest(scores), "choice": answer})
        floor = str(-MAX_EXPONENT)
        odds = {f"odds_{n}": f"exp({self._greatest([f'score_{n} - best', floor])})" for n in places}
        self._step("odds", odds)
        names = "".join(f" WHEN {n} THEN {literal(model.classes[n])}" for n in places)
        shares = {f"share_{n}": f"odds_{n} / ({' + '.join(odds)})" for n in places}
        self._step("classes", {"prediction": f"CASE choice{names} END", **shares})

    def _rule(self) -> None:
        model, sizes = self._model, ["0"]
        for rule in model.rules():
            points = f"points_{rule.number}"
            if model.is_amount:
                sizes.append(f"abs({points})")
                continue
            own, way = model.classes.index(str(rule.owner.label)), round(model.scale.way)
            against = -way if len(model.rule_sets) == 1 else 0
            sizes.append(f"CASE choice WHEN {own} THEN {way} ELSE {against} END * {points}")
        cases = "".join(f"\n      WHEN {size} THEN {n}" for n, size in enumerate(sizes))
        self._step("rules", {"rule": f"CASE {self._greatest(sizes)}{cases}\n    END"})

    def _reasons(self) -> None:
        """Each is the first block with the most say, of those that have not been given."""
        blocks, totals = blocks_of(self._model), {}
        for number, block in enumerate(blocks, 1):
            totals[f"say_{number}"] = " + ".join(
                f"CASE choice WHEN {own} THEN {double(for_own)} ELSE {double(for_others)} END"
                f" * (points_{rule.number} - {double(usual)})"
                for rule, usual, own, for_own, for_others in says(self._model, block)
            )
        self._step("says", totals)
        given: list[str] = []
        for heading in HEADINGS:
            left = [
                f"CASE WHEN {n} IN ({', '.join(given)}) THEN 0 ELSE {say} END" if given else say
                for n, say in enumerate(totals, 1)
            ]
            cases = "".join(f" WHEN {size} THEN {n}" for n, size in enumerate(["0", *left]))
            given.append(f"block_of_{heading}")
            self._step(heading, {given[-1]: f"CASE {self._greatest(['0', *left])}{cases} END"})
        names = "".join(
            f" WHEN {n} THEN {literal(block.name)}" for n, block in enumerate(blocks, 1)
        )
        self._step(
            "answers", {h: f"CASE {b} WHEN 0 THEN ''{names} END" for h, b in zip(HEADINGS, given)}
        )

    def _greatest(self, terms: list[str]) -> str:
        if len(terms) == 1:  # SQLite would take max(x) for an aggregate
            return terms[0]
        if len(terms) > MAX_ARGUMENTS:
            halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]
            terms = list(map(self._greatest, halves))
        return f"{self._dialect.greatest}({', '.join(terms)})"
