import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from edgefs import Classifier, EdgefsError


def test_clone_copies_the_settings_and_no_examples(tiny_model, examples):
    original = Classifier(tiny_model, threads=2, label_names=False).fit(*examples)
    copy = clone(original)
    assert is_classifier(copy)
    assert copy.get_params() == original.get_params()
    assert not hasattr(copy, "classes_")


def test_a_loaded_classifier_and_its_clone_fit_on_its_own_model(saved, examples):
    live, path = saved
    again = clone(Classifier.load(path)).fit(*examples)
    assert (again.predict_proba(["hello"]) == live.predict_proba(["hello"])).all()


def test_pipeline(classifier, examples):
    texts, labels = examples
    table = pd.DataFrame({"body": texts})
    pipeline = make_pipeline(FunctionTransformer(lambda rows: rows["body"]), Classifier()).fit(table, labels)
    assert (pipeline.predict_proba(table) == classifier.predict_proba(texts)).all()
    assert pipeline.score(table, labels) == np.mean(classifier.predict(texts) == labels)


@pytest.mark.parametrize("scoring", [None, "f1_macro", "neg_log_loss"])
@pytest.mark.parametrize("numbered", [False, True])
def test_cross_val_score_beats_chance(scoring, numbered, examples):
    texts, labels = examples
    labels = np.unique(labels, return_inverse=True)[1] if numbered else labels
    scores = cross_val_score(Classifier(), texts, labels, cv=2, scoring=scoring, error_score="raise")
    assert scores.mean() > (np.log(1 / 6) if scoring == "neg_log_loss" else 1 / 6)


def test_grid_search_sets_the_settings(tiny_model, examples):
    search = GridSearchCV(Classifier(tiny_model), {"min_confidence": [1.0, 0.0]}, cv=2).fit(*examples)
    assert search.best_params_ == {"min_confidence": 0.0}


def test_repr_and_unknown_settings():
    assert repr(Classifier().set_params(threads=2)) == "Classifier(threads=2)"
    with pytest.raises(EdgefsError, match="no setting 'thread'"):
        Classifier().set_params(thread=2)
