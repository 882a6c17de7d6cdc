"""Every setting, with its default, its range and its meaning. docs/settings.md is made from it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

MAX_POPULATION = 100_000
UNDATED = "*"  # in task.timeless, every related table that nothing dates


def _is(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings. An unknown name in it is an error."""


class TaskSettings(Section, frozen=True):
    """Where the task comes from, and how it is read and split."""

    source: Annotated[
        str | None,
        _is("A Popper folder, an Aleph file, a table, a folder of tables or a database."),
    ] = None
    kb: Annotated[tuple[str, ...], _is("Prolog files of background knowledge and modes.")] = ()
    examples: Annotated[tuple[str, ...], _is("Prolog files of `pos(...)` and `neg(...)`.")] = ()
    bias: Annotated[str | None, _is("A Popper bias or Aleph modes, in place of the task's.")] = None
    test: Annotated[str | None, _is("Held-out examples, scored after the run.")] = None
    holdout: Annotated[
        float, _is("The share of each class held out when there is no test file.", ge=0, le=0.9)
    ] = 0.0
    predicates: Annotated[
        tuple[str, ...], _is("Narrows the body predicates to these, as `name` or `name/arity`.")
    ] = ()
    variables: Annotated[tuple[str, ...], _is("Names for the head's variables.")] = ()
    function: Annotated[
        bool | None,
        _is("Learn a function, judged by its first answer, or a relation. Unset: whichever fits."),
    ] = None
    start: Annotated[str | None, _is("A Prolog theory to begin from.")] = None
    target: Annotated[str | None, _is("The column to predict: `COLUMN` or `TABLE.COLUMN`.")] = None
    target_kind: Annotated[
        Literal["classes", "amount", "text"] | None,
        _is(
            "What the target is. Unset: an amount if it has over 20 different numbers, and a text "
            "to compute from the other cells if it hardly repeats."
        ),
    ] = None
    positive: Annotated[tuple[str, ...], _is("Values of the target to set against the rest.")] = ()
    weight: Annotated[
        str | None, _is("A column of the target's table that says how much each row counts.")
    ] = None
    class_weights: Annotated[
        dict[str, Annotated[float, Meta(gt=0, le=1e9)]],
        _is(
            "How much each class's examples count, as `{yes: 5}`. Prolog's are `true` and `false`."
        ),
    ] = field(default_factory=dict)
    balance: Annotated[bool, _is("Weigh the classes so that each counts as much in all.")] = False
    as_of: Annotated[
        tuple[str, ...],
        _is(
            "The target table's time: related rows dated after it are unseen. Also name, as "
            "`TABLE.COLUMN`, the time of any related table that has several."
        ),
    ] = ()
    timeless: Annotated[
        tuple[str, ...], _is("Related tables whose rows are always known, whatever `as_of` is.")
    ] = ()
    absolute: Annotated[
        tuple[str, ...],
        _is(
            "With `as_of`, the columns whose calendar dates or single keys rules may test, or `*`."
        ),
    ] = ()
    split: Annotated[
        Literal["time", "random"] | None,
        _is("How `holdout` and `cv` part the rows. Unset: `time` with `as_of`, and else `random`."),
    ] = None
    tables: Annotated[tuple[str, ...], _is("Files that each hold one of several tables.")] = ()
    columns: Annotated[
        dict[str, str],
        _is(
            "Overrides what a column is: `number`, `date`, `category`, `code`, `text`, `key`, "
            "`ignore`, a link (`-> TABLE`), a date format (`%d/%m/%Y`) or a type of the kb's modes."
        ),
    ] = field(default_factory=dict)


class ModelSettings(Section, frozen=True):
    """The kind of model to learn."""

    kind: Annotated[
        Literal["rules", "weighted", "auto"] | None,
        _is(
            "Plain rules, or rules whose points add up. `auto` keeps plain rules where they explain "
            "the labels as well. Unset: `auto` for tables, and `rules` for Prolog tasks."
        ),
    ] = None
    monotone: Annotated[
        dict[str, Literal["rising", "falling"]],
        _is("Columns with which the points may only rise or only fall, as `{income: falling}`."),
    ] = field(default_factory=dict)
    error_costs: Annotated[
        dict[str, Annotated[float, Meta(gt=0, le=1e9)]],
        _is("What a wrong answer for an example of each class costs, as `{yes: 5}`. Unnamed: 1."),
    ] = field(default_factory=dict)
    base_score: Annotated[
        Annotated[int, Meta(ge=-(10**6), le=10**6)] | None,
        _is("Gives whole points, with this score at odds of `base_odds` to 1 against the class."),
    ] = None
    base_odds: Annotated[float, _is("The odds at `base_score`.", ge=1e-6, le=1e6)] = 50.0
    points_to_double: Annotated[
        int, _is("With `base_score`, the points that double the odds.", ge=1, le=10**6)
    ] = 20

    @property
    def for_weighted(self) -> str:
        """The name of a setting that only weighted rules obey, if one is set."""
        names = ("monotone", "error_costs", "base_score")
        return next((name for name in names if getattr(self, name) not in (None, {})), "")


class EvolutionSettings(Section, frozen=True):
    """The population, its selection and its operators."""

    strategy: Annotated[
        Literal["plus", "comma", "generational"],
        _is("Who survives: the best of parents and children, the best children, or all children."),
    ] = "plus"
    survival_pressure: Annotated[
        Annotated[float, Meta(ge=0, le=50)] | None,
        _is(
            "Draw the survivors by lot, with weights of rank to this power. Unset: the best survive."
        ),
    ] = None
    mu: Annotated[int, _is("μ, the size of the population.", ge=1, le=MAX_POPULATION)] = 16
    rho: Annotated[int, _is("ρ, parents to a recombination; 1 means none.", ge=1, le=1000)] = 2
    lambda_: Annotated[
        int, _is("λ, children a generation. `generational` makes μ.", ge=1, le=MAX_POPULATION)
    ] = field(default=8, name="lambda")
    generations: Annotated[
        Annotated[int, Meta(ge=0)] | None, _is("The most generations for one program.")
    ] = None
    selection: Annotated[
        Literal["tournament", "lexicase", "rank", "proportionate"] | None,
        _is(
            "How parents are picked. The first two also keep the survivors distinct. "
            "Unset: `tournament`, but `rank` with the paper's fitness."
        ),
    ] = None
    operators: Annotated[
        tuple[str, ...], _is("The pool: operators' names, or the families `guided` and `blind`.")
    ] = ("guided",)
    islands: Annotated[
        int, _is("Populations that exchange their best programs.", ge=1, le=1000)
    ] = 1


class RecombinationSettings(Section, frozen=True):
    """How often parents are recombined."""

    probability: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        _is(
            "The chance that a child is recombined. Unset: 0.1 with the `guided` operators, else 0.5."
        ),
    ] = None


class MutationSettings(Section, frozen=True):
    """How mutations are drawn."""

    multiple: Annotated[bool, _is("Let each operator fire on its own, not exactly one.")] = False
    rate: Annotated[float, _is("p_m, `point_mutation`'s chance at each node.", ge=0, le=1)] = 0.02


class AdaptationSettings(Section, frozen=True):
    """How the operators' probabilities follow their success."""

    method: Annotated[
        str, _is("`none`, `fitness`, `success`, `history`, `pursuit` or one that you register.")
    ] = "pursuit"
    min_prob: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        _is("minProb, the floor of the probabilities. Unset: 0.01 under `pursuit`, else 0.2."),
    ] = None
    max_prob: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None, _is("Their cap; 1 − `min_prob` if unset.")
    ] = None
    credit: Annotated[
        float,
        _is(
            "The further shares of work that `pursuit` gives to the best program's finders.",
            ge=0,
            le=1e6,
        ),
    ] = 12.0
    decay: Annotated[float, _is("γ_decay of equation 2.", gt=0, le=1)] = 0.98
    history_depth: Annotated[int, _is("d_max of equation 7.", ge=2, le=100)] = 6
    max_hist_adapt: Annotated[float, _is("maxHistAdapt of equation 7.", ge=0, le=100)] = 1.0

    @property
    def floor(self) -> float:
        """minProb. `pursuit` needs little, since it returns to each operator of its own accord."""
        if self.min_prob is not None:
            return self.min_prob
        return 0.01 if self.method == "pursuit" else 0.2


class FitnessSettings(Section, frozen=True):
    """The objective, and the weights of its parts."""

    measure: Annotated[Literal["description_length", "paper"], _is("What makes a program fit.")] = (
        "description_length"
    )
    completeness: Annotated[float, _is("The weight of the positives.", gt=0, le=1e6)] = 100.0
    consistency: Annotated[
        float, _is("The weight of the negatives. Raise it against false positives.", gt=0, le=1e6)
    ] = 100.0
    size: Annotated[
        float,
        _is("The weight of size: variables in `paper`, else literals and constants.", ge=0, le=1e6),
    ] = 1.0


class LanguageSettings(Section, frozen=True):
    """Limits on programs, which override the bias's."""

    max_clauses: Annotated[
        Annotated[int, Meta(ge=1, le=10_000)] | None, _is("Unset: the bias's limit, or 100.")
    ] = None
    max_body: Annotated[
        Annotated[int, Meta(ge=1, le=100)] | None,
        _is("Literals in a body. Unset: the bias's limit, or 10."),
    ] = None
    max_vars: Annotated[
        Annotated[int, Meta(ge=1, le=200)] | None,
        _is("Variables in a clause. Unset: the bias's limit, or 10."),
    ] = None
    negation: Annotated[
        bool | None, _is("Allow `\\+`. Unset: yes, but in a Popper or Aleph bias only as declared.")
    ] = None
    invention: Annotated[
        bool | None,
        _is(
            "Let programs define helpers. Unset: yes, but in a Popper or Aleph bias only as declared."
        ),
    ] = None
    aggregates: Annotated[
        bool | None,
        _is(
            "Let rules count and sum. Unset: yes for tables, but in a Prolog task only as declared."
        ),
    ] = None


class EvaluationSettings(Section, frozen=True):
    """How programs are proved, and what that may cost."""

    engine: Annotated[
        Literal["fast", "plain"], _is("`plain` proves each program on each example.")
    ] = "fast"
    memory: Annotated[float, _is("Megabytes for the caches.", gt=0, le=1e7)] = 1000.0
    inferences: Annotated[
        int,
        _is(
            "The limit for a call or a recursive proof; ten times it for others.", ge=100, le=10**12
        ),
    ] = 100_000
    timeout: Annotated[float, _is("Seconds for which Prolog may stay silent.", gt=0, le=1e7)] = 30.0
    sample: Annotated[
        int, _is("Above this many examples, search on a sample and confirm on all.", ge=20)
    ] = 30_000


class StopSettings(Section, frozen=True):
    """When a search ends."""

    early: Annotated[bool, _is("Stop once further work brings no gain.")] = True
    patience: Annotated[float, _is("Scales the work spent waiting for a gain.", gt=0, le=1e6)] = 1.0
    work: Annotated[
        Annotated[int, Meta(ge=1)] | None,
        _is("The counted work for one program. It is spent as `seconds` are."),
    ] = None
    seconds: Annotated[
        Annotated[float, Meta(gt=0, le=1e9)] | None,
        _is(
            "A ceiling on the whole process. A Prolog task searches for that long, unless its "
            "program is exact and convincing."
        ),
    ] = None


class OutputSettings(Section, frozen=True):
    """What a run writes besides its result."""

    every: Annotated[
        int, _is("Write every nth generation's file, and the last; 0 writes none.", ge=0)
    ] = 1
    building_blocks: Annotated[bool, _is("Write `building_blocks.csv`.")] = False


class SchemaSettings(Section, frozen=True):
    """The schemata that a run follows."""

    follow: Annotated[tuple[str, ...], _is("Schemata to follow, with `=` for any one node.")] = ()
    discover: Annotated[int, _is("How many fit, short schemata to find.", ge=0, le=1000)] = 0


class Settings(Section, frozen=True):
    """Everything that decides a run, as a config file gives it."""

    seed: Annotated[int, _is("Seeds the split and the search.", ge=0, le=2**63 - 1)] = 1
    task: TaskSettings = field(default_factory=TaskSettings)
    model: ModelSettings = field(default_factory=ModelSettings)
    evolution: EvolutionSettings = EvolutionSettings()
    recombination: RecombinationSettings = RecombinationSettings()
    mutation: MutationSettings = MutationSettings()
    adaptation: AdaptationSettings = AdaptationSettings()
    fitness: FitnessSettings = FitnessSettings()
    language: LanguageSettings = LanguageSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    stop: StopSettings = StopSettings()
    output: OutputSettings = OutputSettings()
    schemata: SchemaSettings = SchemaSettings()

    @property
    def recombination_probability(self) -> float:
        if self.recombination.probability is not None:
            return self.recombination.probability
        return 0.1 if "guided" in self.evolution.operators else 0.5
