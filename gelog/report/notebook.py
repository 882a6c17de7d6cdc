"""A result as a notebook shows it. All text is escaped."""

from collections.abc import Sequence
from html import escape

from gelog.report.card import Card
from gelog.report.rules import reading, rule_rows
from gelog.report.text import TITLES, figure_text, figures_of
from gelog.runs.run import Outcome, rule_comments


def outcome_html(outcome: Outcome) -> str:
    _, model, summary = outcome
    if model.schema and model.link:
        card = Card(model)
        rows = [["to start with", "", *card.points(card.start)]]
        for shown in card.blocks:
            names = [shown.block.name, *[""] * len(shown.lines)]
            rows += [[name, e.bin.text, *card.cells(e)] for name, e in zip(names, shown.lines)]
        blocks = [f"<p>{escape(reading(model))}</p>", _table(["", "", *card.headings], rows)]
    elif model.schema:
        rows = [
            [
                str(row.number or ""),
                " AND ".join(row.conditions) or "otherwise",
                row.outcome,
                row.notes,
            ]
            for row in rule_rows(model, summary.covers)
        ]
        blocks = [
            f"<p>{escape(reading(model))}</p>",
            _table(["rule", "IF", "THEN", "training"], rows),
        ]
    else:
        blocks = [f"<pre>{escape(model.text(rule_comments(model, summary)))}</pre>"]
    parts = {"training": summary.train, "held out": summary.test}
    figures = {name: figures_of(scores) for name, scores in parts.items() if scores}
    if keys := list(dict.fromkeys(key for own in figures.values() for key in own)):
        rows = [
            [name, *(figure_text(k, own.get(k)) for k in keys)] for name, own in figures.items()
        ]
        blocks.append(_table(["", *(TITLES.get(key, key) for key in keys)], rows))
    blocks += [f"<p>Note: {escape(note)}</p>" for note in summary.notes]
    # These classes keep Jupyter from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>'


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        texts = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(texts)}</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
