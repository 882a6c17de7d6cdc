"""LightGBM and RuleFit on one task of tables, each as a process of its own.

    python -m benchmarks.table_peers lightgbm TRAIN TEST TARGET [--positive VALUE]

TRAIN and TEST are CSV files, or folders of them with TARGET as TABLE.COLUMN. Without --positive the
target is an amount. Both are tuned on the training rows only. The scores are printed as JSON.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

DEPTH = 2  # links that aggregates follow
COMMONEST = 10  # values of a category that are counted


def read(path, target):
    """The target's table, with aggregates over the others, and the target."""
    if path.is_file():
        frame = pd.read_csv(path)
        return frame.drop(columns=target), frame[target]
    tables = {file.stem: pd.read_csv(file) for file in sorted(path.glob("*.csv"))}
    name, column = target.split(".")
    labels = tables[name].pop(column)
    return without_keys(flattened(tables, name, {name}, DEPTH)), labels


def key_of(name, frame):
    """By convention the table `planes` has the key `plane_id`, and links to it have that name."""
    key = name.removesuffix("s") + "_id"
    return key if key in frame else None


def without_keys(frame):
    return frame[[column for column in frame if not column.endswith("_id")]]


def flattened(tables, name, visited, depth):
    frame = tables[name]
    for other in tables if depth else ():
        if other in visited:
            continue
        own, theirs = key_of(name, tables[name]), key_of(other, tables[other])
        if own and own in tables[other]:
            rows = flattened(tables, other, visited | {other}, depth - 1)
            summary = aggregated(without_keys(rows), rows[own]).add_prefix(f"{other}.")
            frame = frame.join(summary, on=own).fillna({f"{other}.count": 0})
        elif theirs and theirs in tables[name]:
            rows = flattened(tables, other, visited | {other}, depth - 1).set_index(theirs)
            frame = frame.join(without_keys(rows).add_prefix(f"{other}."), on=theirs)
    return frame


def aggregated(rows, owners):
    groups, parts = rows.groupby(owners), {"count": owners.value_counts()}
    for column in rows:
        if pd.api.types.is_numeric_dtype(rows[column]):
            for reducer in ("sum", "mean", "min", "max", "std"):
                parts[f"{reducer}({column})"] = groups[column].agg(reducer)
        else:
            parts[f"distinct({column})"] = groups[column].nunique()
            for value in rows[column].value_counts().index[:COMMONEST]:
                parts[f"count({column}={value})"] = (rows[column] == value).groupby(owners).sum()
    return pd.DataFrame(parts)


def with_categories(train, test):
    """The test's columns and categories become the training table's."""
    test = test.reindex(columns=train.columns, fill_value=0)
    kinds = {
        column: pd.CategoricalDtype(sorted(train[column].dropna().unique()))
        for column in train
        if not pd.api.types.is_numeric_dtype(train[column])
    }
    for column, kind in kinds.items():
        test[column] = test[column].where(test[column].isin(kind.categories))
    names = [f"x{number}" for number in range(train.shape[1])]
    return [each.astype(kinds).set_axis(names, axis=1) for each in (train, test)]


def lightgbm(train, y, test, amount):
    """4 or 16 leaves, and the rounds, by three-fold cross-validation."""
    import lightgbm as lgb

    fixed = {
        "objective": "regression" if amount else "binary",
        "learning_rate": 0.05,
        "min_data_in_leaf": 10,
        "lambda_l2": 1,
        "feature_fraction": 0.7,
        "bagging_fraction": 0.8,
        "bagging_freq": 1,
        "num_threads": 1,
        "seed": 0,
        "verbose": -1,
    }
    trials = []
    for leaves in (4, 16):
        stop = [lgb.early_stopping(30, verbose=False)]
        chosen, data = fixed | {"num_leaves": leaves}, lgb.Dataset(train, y)
        curves = lgb.cv(chosen, data, 1000, nfold=3, stratified=not amount, callbacks=stop)
        losses = next(curve for name, curve in curves.items() if name.endswith("-mean"))
        trials.append((losses[-1], leaves, len(losses)))
    _, leaves, rounds = min(trials)
    model = lgb.train(fixed | {"num_leaves": leaves}, lgb.Dataset(train, y), rounds)
    return model.predict(test), sum(
        _tests(tree["tree_structure"]) for tree in model.dump_model()["tree_info"]
    )


def _tests(node, depth=0):
    """With each leaf written as a rule."""
    if "left_child" not in node:
        return depth
    return _tests(node["left_child"], depth + 1) + _tests(node["right_child"], depth + 1)


def rulefit(train, y, test, amount):
    """100 trees of about 4 leaves, and the weakest L1 penalty that leaves 30 terms at most."""
    from imodels import RuleFitClassifier, RuleFitRegressor

    medians = train.median(numeric_only=True).fillna(0)
    gappy = [column for column in medians.index if train[column].isna().any()]
    x, unseen = (
        np.hstack([pd.get_dummies(each.fillna(medians)), each[gappy].isna()]).astype(float)
        for each in (train, test)
    )
    kind = RuleFitRegressor if amount else RuleFitClassifier
    model = kind(100, 4, max_rules=30, memory_par=0.1, cv=False, random_state=0).fit(x, y)
    linear = np.count_nonzero(model.coef[: x.shape[1]])
    conditions = int(linear) + sum(len(rule.rule.split(" and ")) for rule in model.rules_)
    if amount:
        return model.predict(unseen), conditions
    # imodels' predict_proba does not give the logistic regression's probabilities.
    return 1 / (1 + np.exp(-model._predict_continuous_output(unseen))), conditions


def scores(y, predicted, amount):
    if amount:
        return {"r2": 1 - ((y - predicted) ** 2).mean() / y.var()}
    ranks, positives = pd.Series(predicted).rank().to_numpy(), y.sum()
    auc = (ranks[y == 1].mean() - (positives + 1) / 2) / (len(y) - positives)
    likelihood = np.where(y == 1, predicted, 1 - predicted).clip(1e-15)
    return {"auc": auc, "log_loss": -np.log(likelihood).mean()}


PEERS = {"lightgbm": lightgbm, "rulefit": rulefit}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("target")
    parser.add_argument("--positive")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    (train, y), (test, truth) = (read(path, args.target) for path in (args.train, args.test))
    amount = args.positive is None
    y, truth = (np.asarray(each if amount else each == args.positive, float) for each in (y, truth))
    train, test = with_categories(train, test)
    predicted, conditions = PEERS[args.peer](train, y, test, amount)
    print(json.dumps(scores(truth, predicted, amount) | {"conditions": conditions}))


if __name__ == "__main__":
    main()
