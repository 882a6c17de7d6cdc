"""What a study measures in each run. Rates are shares in the CSV files, and per cent when shown."""

_SCORES = ("error", "accuracy", "completeness", "consistency", "balanced_error")
RATES = (
    *(f"{part}_{score}" for part in ("test", "train") for score in _SCORES),
    *(f"{over}_error_{of}" for over in ("best", "mean") for of in ("individual", "generation")),
)
COUNTS = ("fitness", "clauses", "literals", "generations", "evaluations", "work", "work_to_best")
FIGURES = ("auc", "average_precision", "log_loss", "r2", "mae")
_FIGURES = tuple(f"{part}_{figure}" for part in ("test", "train") for figure in FIGURES)
MEASURES = (*RATES, *COUNTS, *_FIGURES, "conditions", "generations_to_best")
# A table leaves out the columns that no run has: R² where there are classes, or else errors.
DEFAULT_COLUMNS = (
    "test_error",
    "test_r2",
    "train_error",
    "train_r2",
    "literals",
    "work",
    "work_to_best",
)


def shown(measure: str, value: float | None, sign: str = "") -> str:
    if value is None:
        return ""
    if measure in RATES:
        return f"{100 * value:{sign}.2f}"
    if measure in _FIGURES:
        return f"{value:{sign}.4f}" if abs(value) < 100 else f"{value:{sign},.1f}"
    return f"{value:{sign},.{0 if 'work' in measure or measure == 'evaluations' else 2}f}"


def heading(measure: str) -> str:
    words = measure.replace("_", " ")
    return f"{words} %" if measure in RATES else words
