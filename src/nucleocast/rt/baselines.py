"""The paper's baselines, which see one bin at a time. scikit-learn fits them; plain arrays store and run them."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from nucleocast.errors import InputError
from nucleocast.learn.model_file import Weights
from nucleocast.parallel import thread_map
from nucleocast.rt.model import Fitted, Job, Output, RtModel, Sample, standard_scale, standardised
from nucleocast.rt.table import FRACTIONS, Floats


class _Regression(RtModel):
    """One regression per fraction on standardised inputs, clipped to [0, 1] and scaled to sum to 1."""

    @staticmethod
    @abstractmethod
    def fit_arrays(inputs: Floats, fractions: Floats, job: Job) -> Weights: ...

    @staticmethod
    @abstractmethod
    def regress(inputs: Floats, weights: Weights) -> Floats: ...

    @classmethod
    def fit(cls, job: Job) -> Fitted:
        measured = _measured_bins(job)
        scale = standard_scale([measured], job.inputs)
        inputs = standardised(measured, job.inputs, scale)
        return Fitted(scale | cls.fit_arrays(inputs, measured[FRACTIONS].to_numpy(), job))

    def predict(self, table: pd.DataFrame, sample: Sample, *, keep_hidden: bool = False) -> Output:
        weights = self.file.weights
        # The small floor gives a flat profile where every regression falls below zero.
        amounts = self.regress(standardised(table, self.inputs, weights), weights).clip(1e-15, 1)
        return Output(amounts / amounts.sum(axis=1, keepdims=True))


class Linear(_Regression):
    @staticmethod
    def fit_arrays(inputs: Floats, fractions: Floats, job: Job) -> Weights:
        from sklearn.linear_model import LinearRegression

        fitted = LinearRegression().fit(inputs, fractions)
        return {"slopes": fitted.coef_, "intercepts": fitted.intercept_}

    @staticmethod
    def regress(inputs: Floats, weights: Weights) -> Floats:
        return inputs @ weights["slopes"].T + weights["intercepts"]


class SupportVectors(_Regression):
    """scikit-learn's default SVR. Its time grows with the square of the bins, so it takes a sample of them."""

    MOST_BINS = 20_000

    @staticmethod
    def fit_arrays(inputs: Floats, fractions: Floats, job: Job) -> Weights:
        from sklearn.svm import SVR

        rows = np.random.default_rng(job.run.seed).permutation(len(inputs))[: SupportVectors.MOST_BINS]
        inputs, fractions = inputs[rows], fractions[rows]
        gamma = 1 / (inputs.shape[1] * inputs.var())
        machines = list(thread_map(lambda target: SVR(gamma=gamma).fit(inputs, target), fractions.T, job.run.threads))
        duals = np.zeros_like(fractions)
        for fraction, machine in enumerate(machines):
            duals[machine.support_, fraction] = machine.dual_coef_[0]
        used = duals.any(axis=1)
        return {
            "vectors": inputs[used],
            "duals": duals[used],
            "intercepts": np.concatenate([machine.intercept_ for machine in machines]),
            "gamma": np.array([gamma]),
        }

    @staticmethod
    def regress(inputs: Floats, weights: Weights) -> Floats:
        from scipy.spatial.distance import cdist

        sums = [
            np.exp(-weights["gamma"] * cdist(block, weights["vectors"], "sqeuclidean")) @ weights["duals"]
            for block in np.array_split(inputs, 1 + len(inputs) // 256)
        ]
        return np.concatenate(sums) + weights["intercepts"]


class Forest(_Regression):
    """A random forest per fraction. Unlimited trees would take 5 GB a line, so their samples and leaves are bounded."""

    TREES, BINS_PER_TREE, BINS_PER_LEAF = 100, 4_000, 5

    @staticmethod
    def fit_arrays(inputs: Floats, fractions: Floats, job: Job) -> Weights:
        from sklearn.ensemble import RandomForestRegressor

        def grow(target: Floats) -> list[Any]:
            forest = RandomForestRegressor(
                Forest.TREES,
                max_samples=min(Forest.BINS_PER_TREE, len(inputs)),
                min_samples_leaf=Forest.BINS_PER_LEAF,
                random_state=job.run.seed,
            )
            return [member.tree_ for member in forest.fit(inputs, target).estimators_]

        trees = [tree for forest in thread_map(grow, fractions.T, job.run.threads) for tree in forest]
        # A leaf has a negative feature, and its number is the prediction; elsewhere the number is the threshold.
        numbers = [np.where(tree.feature < 0, tree.value[:, 0, 0], tree.threshold) for tree in trees]
        children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
        return {
            "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
            "features": np.concatenate([tree.feature for tree in trees]).astype(np.int16),
            "numbers": np.concatenate(numbers),
            "children": np.concatenate(children).astype(np.int16),
        }

    @staticmethod
    def regress(inputs: Floats, weights: Weights) -> Floats:
        # scikit-learn's trees split single-precision inputs.
        columns = inputs.T.astype(np.float32)
        features, numbers, children = weights["features"], weights["numbers"], weights["children"]
        forests = weights["roots"].reshape(len(FRACTIONS), -1)
        sums = np.zeros((len(FRACTIONS), len(inputs)))
        for total, roots in zip(sums, forests, strict=True):
            for root in roots:
                nodes, rows = np.full(len(inputs), root), np.arange(len(inputs))
                while len(rows):
                    at_leaf = features[nodes] < 0
                    total[rows[at_leaf]] += numbers[nodes[at_leaf]]
                    nodes, rows = nodes[~at_leaf], rows[~at_leaf]
                    nodes = root + children[nodes, (columns[features[nodes], rows] > numbers[nodes]).astype(np.int8)]
        return sums.T / forests.shape[1]


class Quantile(RtModel):
    """Cut one input into 16 groups of equal size, and give each group one fraction. Only its ARFE means anything."""

    judged_by = "arfe"

    @classmethod
    def fit(cls, job: Job) -> Fitted:
        if len(job.inputs) != 1:
            raise InputError("The quantile model ranks a single input. Name one, as in --inputs rt_ratio.")
        measured = _measured_bins(job)
        peaks = measured[FRACTIONS].to_numpy().argmax(axis=1)
        high_is_late = np.corrcoef(measured[job.inputs[0]].rank(), peaks)[0, 1] > 0
        return Fitted({"fractions": np.arange(len(FRACTIONS))[:: 1 if high_is_late else -1]})

    def predict(self, table: pd.DataFrame, sample: Sample, *, keep_hidden: bool = False) -> Output:
        (name,) = self.inputs
        edges = sample.table[name].quantile(np.linspace(0, 1, len(FRACTIONS) + 1)[1:-1])
        return Output(np.eye(len(FRACTIONS))[self.file.weights["fractions"][np.searchsorted(edges, table[name])]])


def _measured_bins(job: Job) -> pd.DataFrame:
    return pd.concat([line.train for line in job.lines]).dropna(subset=FRACTIONS[0])
