"""The paper's baselines: Gaussian naive Bayes, a linear SVM and a random forest."""

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from models.text.paper.tfidf_classifier import TfIdfClassifier, Weights

TREES = 100
LEAF = -1
DENSE_ROWS = 1000


class NaiveBayes(TfIdfClassifier):
    """The grid is of the smoothing of variances."""

    GRID = (0.001, 0.01, 0.1, 1.0)

    @staticmethod
    def learn(rows: sparse.csr_matrix, labels: np.ndarray, setting: float, seed: int) -> Weights:
        fitted = GaussianNB(var_smoothing=setting).fit(rows.toarray(), labels)
        return {"means": fitted.theta_, "variances": fitted.var_, "priors": fitted.class_prior_}

    @staticmethod
    def margins(weights: Weights, rows: sparse.csr_matrix) -> np.ndarray:
        means, variances = weights["means"].astype(float), weights["variances"].astype(float)
        # The Gaussian's square is multiplied out, so that the rows can stay sparse.
        if_empty = np.log(weights["priors"]) - (np.log(variances) + means**2 / variances).sum(1) / 2
        likelihood = if_empty + rows @ (means / variances).T - rows.power(2) @ (0.5 / variances).T
        # The log odds run into thousands, and the few largest would otherwise decide the calibration.
        return np.arcsinh(likelihood[:, 1] - likelihood[:, 0])


class Svm(TfIdfClassifier):
    """The grid is of the cost of an error, C."""

    GRID = (0.03, 0.1, 0.3, 1.0, 3.0)

    @staticmethod
    def learn(rows: sparse.csr_matrix, labels: np.ndarray, setting: float, seed: int) -> Weights:
        fitted = LinearSVC(C=setting, class_weight="balanced", random_state=seed).fit(rows, labels)
        return {"slopes": fitted.coef_[0], "intercept": fitted.intercept_}

    @staticmethod
    def margins(weights: Weights, rows: sparse.csr_matrix) -> np.ndarray:
        return rows @ weights["slopes"] + weights["intercept"]


class Forest(TfIdfClassifier):
    """The grid is of the fewest sentences in a leaf. The nodes of all trees are numbered in one series."""

    GRID = (1, 2, 4)

    @staticmethod
    def learn(rows: sparse.csr_matrix, labels: np.ndarray, setting: float, seed: int) -> Weights:
        forest = RandomForestClassifier(TREES, min_samples_leaf=setting, random_state=seed).fit(rows, labels)
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        children = np.vstack([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        return {
            "roots": roots,
            "children": np.where(children == LEAF, LEAF, children + np.repeat(roots, sizes)[:, None]),
            "columns": np.concatenate([tree.feature for tree in trees]),
            "thresholds": np.concatenate([tree.threshold for tree in trees]),
            "chances": np.concatenate([tree.value[:, 0, 1] for tree in trees]),
        }

    @staticmethod
    def margins(weights: Weights, rows: sparse.csr_matrix) -> np.ndarray:
        chances = np.zeros(rows.shape[0])
        for first in range(0, len(chances), DENSE_ROWS):
            part = slice(first, first + DENSE_ROWS)
            chances[part] = weights["chances"][leaves(weights, rows[part].toarray())].mean(1)
        return 2 * chances - 1


def leaves(forest: Weights, rows: np.ndarray) -> np.ndarray:
    """Return the node at which each row ends in each tree."""
    nodes = np.tile(forest["roots"], (len(rows), 1))
    row, tree = np.nonzero(forest["children"][nodes, 0] != LEAF)
    while len(row):
        at = nodes[row, tree]
        goes_right = rows[row, forest["columns"][at]] > forest["thresholds"][at]
        nodes[row, tree] = forest["children"][at, goes_right.astype(int)]
        goes_on = forest["children"][nodes[row, tree], 0] != LEAF
        row, tree = row[goes_on], tree[goes_on]
    return nodes
