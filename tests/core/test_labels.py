import pytest

from edgefs.labels import label_key, label_name, meaningful_names


@pytest.mark.parametrize(
    "label", ["card_arrival", "CardArrival", "CARD-ARRIVAL", "cardArrival", " card.arrival "]
)
def test_names_are_read_as_people_write_them(label):
    assert label_name(label) == "card arrival"


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, 2],
        ["0", "1"],
        ["A3", "B7"],
        ["a", "b"],
        ["class_0", "class_1"],
        ["LABEL_0", "LABEL_1"],
        ["group A", "group B"],
        ["class_7"],
        [True, False],
    ],
)
def test_labels_that_say_nothing_have_no_name(labels):
    assert meaningful_names(labels) == [""] * len(labels)


def test_meaningful_labels_keep_their_names_beside_others():
    assert meaningful_names(["refund", "7", "2fa_reset", "退款"]) == ["refund", "", "2fa reset", "退款"]


def test_case_spaces_accents_and_type_make_no_new_class():
    assert label_key(" Café") == label_key("cafe\u0301 ")
    assert label_key(1) == label_key("1") == label_key(1.0) != label_key("01")
