import json
import math
from typing import get_args

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flickref.store.codec import KINDS, LARGEST, BadEntry, decode, decode_correction, encode
from referee.model.board import CarromBoard, Colour, CrokinoleBoard, Disc
from referee.model.log import AddTwenty, Entry, Names, Rejudge, Setup
from referee.model.observed import Calibrated, Certainty, Contact, Exit, Path, Settled, Shot, Way
from referee.model.settings import RULE_SETS

DISC = Disc(1, Colour.FIRST, (1.5, -2.0))
PATHS = (Path(1, ((1.0, 2.0, 3.0),)),)
ENTRIES = [
    Shot(1, 2, DISC, 90, (), (DISC,), (Contact(1, 1, 2, Certainty.POSSIBLE, (0, 1)),), (Exit(2, 2, Way.HOLE),), PATHS),
    Calibrated(0.0, CrokinoleBoard(), (1.0,) * 12),
    Calibrated(0.0, CarromBoard(), (1.0,) * 12, new_view=True),
    Setup(),
    Names(("Zoë", "=1+1"), (0.0, 180.0)),
    *(Setup(rules, 2) for rules in RULE_SETS.values()),
    Rejudge(RULE_SETS["icf"]),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["game", "id", "x"]), inner),
    max_leaves=5,
)


def through_json(entry):
    return decode(json.loads(json.dumps(encode(entry), allow_nan=False)))


def test_every_kind_of_entry_has_a_stored_name():
    assert set(KINDS.values()) == set(get_args(Entry))


@pytest.mark.parametrize("entry", ENTRIES)
def test_an_entry_comes_back_equal(entry):
    assert through_json(entry) == entry


def test_a_field_that_an_older_release_lacked_takes_its_default():
    assert decode({"kind": "add-twenty", "side": 1}) == AddTwenty(1, count=1)


def test_numpy_and_endless_numbers_are_stored_readably():
    disc = Disc(np.int64(3), Colour.WHITE, (np.float32(1), np.float64(2)), math.inf, np.True_)
    assert through_json(Settled(0, (disc,))).discs == (Disc(3, Colour.WHITE, (1, 2), LARGEST),)


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ([], "kind"),
        ({"kind": "dance"}, "dance"),
        ({"kind": "set-verdict", "shot": 3}, "valid"),
        ({"kind": "set-verdict", "shot": "3", "valid": True}, "shot"),
        ({"kind": "set-verdict", "shot": True, "valid": True}, "shot"),
        ({"kind": "set-verdict", "shot": 3, "valid": "no"}, "valid"),
        ({"kind": "delete-shot", "shot": 1.5}, "shot"),
        ({"kind": "delete-shot", "shot": 10**30}, "shot"),
        ({"kind": "delete-shot", "shot": 1, "why": 2}, "why"),
        ({"kind": "names", "names": "Ann"}, "names"),
        ({"kind": "names", "names": ["\ud800"]}, "names"),
        ({"kind": "add-disc", "colour": "first", "at_mm": [1, math.nan]}, "at_mm"),
        ({"kind": "add-disc", "colour": "first", "at_mm": [1, 2, 3]}, "at_mm"),
        ({"kind": "add-disc", "colour": "pink", "at_mm": [1, 2]}, "colour"),
        ({"kind": "rejudge", "rules": {"game": "darts"}}, "rules"),
        ({"kind": "rejudge", "rules": None}, "rules"),
    ],
)
def test_a_refusal_names_what_is_wrong(data, named):
    with pytest.raises(BadEntry, match=named):
        decode(data)


def test_a_person_cannot_write_what_the_camera_saw():
    with pytest.raises(BadEntry, match="camera"):
        decode_correction(encode(ENTRIES[0]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(ENTRIES[:6]), st.integers(0, 20), JSON)
def test_any_value_in_any_field_is_refused_or_can_be_stored(entry, place, value):
    data = encode(entry)
    data[list(data)[place % len(data)]] = value
    try:
        read = decode(data)
    except BadEntry:
        return
    assert through_json(read) == read
