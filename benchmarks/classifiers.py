"""gelog beside a pruned CART tree and RIPPER, on scikit-learn's bundled tables.

All three see the same stratified folds. CART's pruning is chosen by cross-validation inside each.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER

from gelog import GelogClassifier
from gelog.model.wording import condition_count

TABLES = ("breast_cancer", "wine", "iris", "digits")


def gelog(x, y, unseen):
    model = GelogClassifier().fit(x, y)
    return model.predict(unseen), condition_count(model.model_, model.model_.schema)


def cart(x, y, unseen):
    tree = DecisionTreeClassifier(random_state=0)
    alphas = tree.cost_complexity_pruning_path(x, y).ccp_alphas.clip(0)[:-1]
    grid = {"ccp_alpha": np.unique(np.quantile(alphas, np.linspace(0, 1, 20)))}
    tree = GridSearchCV(tree, grid, cv=5).fit(x, y).best_estimator_
    leaves = tree.tree_.children_left < 0
    return tree.predict(unseen), int((tree.tree_.compute_node_depths()[leaves] - 1).sum())


def ripper(x, y, unseen):
    """One class against the rest; the most confident rule set answers."""
    classes = np.unique(y)
    models = [RIPPER(random_state=0) for _ in classes]
    for model, label in zip(models, classes):
        model.fit(pd.DataFrame(x), (y == label).astype(int), pos_class=1)
    confidence = [model.predict_proba(pd.DataFrame(unseen))[:, 1] for model in models]
    conditions = sum(len(rule.conds) for model in models for rule in model.ruleset_.rules)
    return classes[np.argmax(confidence, axis=0)], conditions


def main():
    learners = {"gelog": gelog, "cart": cart, "ripper": ripper}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, choices=TABLES)
    parser.add_argument("--learners", nargs="+", default=list(learners), choices=learners)
    parser.add_argument("--repeats", type=int, default=2, help="of five folds")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| table | learner | accuracy % | conditions | seconds a fit |\n|---|---|--:|--:|--:|")
    for table in args.tables:
        x, y = getattr(datasets, f"load_{table}")(return_X_y=True)
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=args.repeats, random_state=args.seed)
        for name in args.learners:
            figures = []
            for train, test in folds.split(x, y):
                start = time.perf_counter()
                answers, conditions = learners[name](x[train], y[train], x[test])
                figures.append(
                    (100 * np.mean(answers == y[test]), conditions, time.perf_counter() - start)
                )
            accuracy, conditions, seconds = np.mean(figures, axis=0)
            print(
                f"| {table} | {name} | {accuracy:.1f} | {conditions:.1f} | {seconds:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
