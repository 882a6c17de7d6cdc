"""One fit of a model to a task. Runs, folds, a study's trials and the classifier all go through it."""

from gelog.clock import Stopped
from gelog.learning.checkpoint import Checkpoint
from gelog.learning.evaluation import Evaluation
from gelog.learning.learning import Learning
from gelog.learning.search import Recorder
from gelog.learning.summary import (
    Summary,
    contradicts_the_verdict,
    score_held_out,
    score_training,
    unconfirmed_summary,
)
from gelog.model.model import Model
from gelog.model.tables import with_schema
from gelog.parallel.workers import Workers
from gelog.session import Session
from gelog.settings import Settings
from gelog.task.sources import configured
from gelog.task.task import Task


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
        session.dismiss_rows()
        self.learning = Learning(session, self.task, settings, recorder, workers, checkpoint)
        self._process = session.prolog.process
        self._evaluation: Evaluation | None = None
        # No helper may take the name of a predicate of the kb, or of a column.
        self._taken = {each.rpartition("/")[0] for each in session.prolog.user_predicates()}
        if self.task.tables:
            self._taken |= {each.name for each in self.task.tables.schema.predicates()}

    def learn(self) -> None:
        """Search, but leave time to score. Raises Stopped if it is stopped with nothing learned."""
        with self.learning.pace.searching():
            self.learning.run()

    @property
    def model(self) -> Model:
        """The rules learned so far, with all that is needed to apply them to new data.

        Plain rules have their probabilities once `summary` has scored them.
        """
        model = self._evaluation.model if self._evaluation else self.learning.model
        return with_schema(model, self.task).with_helper_names(self._taken)

    def summary(self, *, training: bool = True) -> Summary:
        """With the scores that there is time to prove.

        Training examples go first, as they give the probabilities. If there is no time for both,
        held-out ones do, since for the others the search has figures of its own. Without
        `training` scores, a weighted model skips those examples, which it needs for nothing else.
        """
        summary = unconfirmed_summary(self.learning)
        if self._process.alive:
            try:
                evaluation = self._evaluation = Evaluation(self.learning)
                if self._time_is_short() and not self.task.tables:
                    score_held_out(summary, evaluation, self.task.test)
                if training or not evaluation.model.link:
                    score_training(summary, evaluation)
                if summary.test is None:
                    score_held_out(summary, evaluation, self.task.test)
            except Stopped as stop:
                self.learning.stuck = stop.busy
        summary.generalises &= not contradicts_the_verdict(summary)
        return summary

    def _time_is_short(self) -> bool:
        return self._process.clock.left() < self.learning.pace.scoring_seconds / 2
