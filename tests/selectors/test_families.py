import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor

from asel.selectors._classify import Classify
from asel.selectors._cluster import Cluster
from asel.selectors._regression import Regression
from tests.helpers.selectors import ByThreshold, picked, task_with


def test_a_tied_label_goes_to_the_best_mean_and_then_to_the_name(tmp_path):
    assert task_with(tmp_path, [(1, 1, 1), (9, 2, 2), (1, 5, 5)]).labels.tolist() == [1, 1, 0]


@pytest.mark.parametrize(("weights", "expected"), [(False, "a"), (True, "b")])
def test_weights_favour_instances_with_more_at_stake(tmp_path, weights, expected):
    task = task_with(tmp_path, [(1, 2), (1, 2), (90, 1)], weights=weights)
    assert picked(Classify(DummyClassifier()), task, [0]) == expected


def test_one_class_needs_no_learner(tmp_path):
    refuses = DummyClassifier(strategy="constant")
    assert picked(Classify(refuses), task_with(tmp_path, [(5, 2), (4, 2)]), [0]) == "b"


def test_tied_predictions_go_to_the_first_name(tmp_path):
    flat = DummyRegressor(strategy="constant", constant=1)
    assert picked(Regression(flat), task_with(tmp_path, [(5, 2), (4, 2)]), [0]) == "a"


def test_a_cluster_without_training_rows_gets_the_best_overall(tmp_path):
    task = task_with(tmp_path, [(1, 50, 9), (50, 1, 9)])
    assert picked(Cluster(ByThreshold()), task, [0, 1, 9]) == "abc"
