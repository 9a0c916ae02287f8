"""A camera referee for crokinole and carrom. docs/reference/python.md describes the names here."""

import logging

from flickref.api import (
    Disc,
    ListedMatch,
    Match,
    Photo,
    Round,
    Shot,
    Track,
    list_matches,
    read_match,
    review_video,
    score_picture,
)
from referee.model.refusal import Refusal

__all__ = [
    "Disc",
    "ListedMatch",
    "Match",
    "Photo",
    "Refusal",
    "Round",
    "Shot",
    "Track",
    "list_matches",
    "read_match",
    "review_video",
    "score_picture",
]

logging.getLogger(__name__).addHandler(logging.NullHandler())  # or warnings would go to standard error
