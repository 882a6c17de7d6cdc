"""What a study measures in each run. Rates are shares in the CSV files, and per cent when shown."""

_SCORES = ("error", "accuracy", "completeness", "consistency", "balanced_error")
RATES = (
    *(f"{part}_{score}" for part in ("test", "train") for score in _SCORES),
    *(f"{over}_error_{of}" for over in ("best", "mean") for of in ("individual", "generation")),
)
COUNTS = ("fitness", "clauses", "literals", "generations", "evaluations", "work", "work_to_best")
MEASURES = (*RATES, *COUNTS)
DEFAULT_COLUMNS = ("test_error", "train_error", "literals", "work", "work_to_best")


def shown(measure: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return ""
    if measure in RATES:
        return f"{100 * value:{sign}.2f}"
    return f"{value:{sign},.{0 if 'work' in measure or measure == 'evaluations' else 2}f}"


def heading(measure: str) -> str:
    return measure.replace("_", " ") + " %" * (measure in RATES)
