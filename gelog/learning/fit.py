"""One fit of a model to a task. Runs, folds, a study's trials and the classifier all go through it."""

from gelog.clock import Stopped
from gelog.learning.checkpoint import Checkpoint
from gelog.learning.evaluation import Evaluation
from gelog.learning.learning import Learning
from gelog.learning.search import Recorder
from gelog.learning.summary import Summary, score_held_out, score_training, unconfirmed_summary
from gelog.model.model import Model
from gelog.model.tables import with_schema
from gelog.parallel.workers import Workers
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.sources import configured
from gelog.task.task import Task

SCORING_SECONDS = 0.03  # to score a result, however few the examples
PROOF_SECONDS = 12e-6  # and more for each example
MOST_FOR_SCORING = 0.3  # of the time that is allowed


class Fit:
    """Learns a model and scores it, both within what is left on the session's clock.

    `task` is the session's under these settings, unless a fold brings its own split.
    """

    def __init__(
        self,
        session: Session,
        settings: Settings,
        task: Task | None = None,
        recorder: Recorder | None = None,
        workers: Workers | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.task = task or configured(session.task, settings)
        self.learning = Learning(session, self.task, settings, recorder, workers, checkpoint)
        self._process = session.prolog.process
        self._evaluation: Evaluation | None = None
        # No helper may take the name of a predicate of the kb, or of a column.
        self._taken = {each.rpartition("/")[0] for each in session.prolog.user_predicates()}
        if self.task.tables:
            self._taken |= {each.name for each in self.task.tables.schema.predicates()}

    def learn(self) -> None:
        """Search, but leave time to score. Raises Stopped if it is stopped with nothing learned."""
        clock = self._process.clock
        examples = sum(map(len, [*self.task.train.values(), *self.task.test.values()]))
        reserve = min(SCORING_SECONDS + examples * PROOF_SECONDS, clock.left() * MOST_FOR_SCORING)
        with clock.within(clock.left() - reserve):
            self.learning.run()

    @property
    def model(self) -> Model:
        """The rules learned so far, with all that is needed to apply them to new data.

        Plain rules have their probabilities once `summary` has scored them.
        """
        model = self._evaluation.model if self._evaluation else self.learning.model
        return with_schema(model, self.task).with_helper_names(self._taken)

    def summary(self) -> Summary:
        """With the scores that there is time to prove: on training examples, then held-out ones."""
        summary = unconfirmed_summary(self.learning)
        if self._process.alive:
            try:
                self._evaluation = Evaluation(self.learning)
                score_training(summary, self._evaluation)
                score_held_out(summary, self._evaluation, self.task.test)
            except Stopped as stop:
                self.learning.stuck = stop.busy
        return summary
