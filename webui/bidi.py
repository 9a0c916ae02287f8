"""Keeps right-to-left names from turning round what stands beside them, so that 2-0 is never shown as 0-2.

Names reach a page inside whole sentences from the referee, so this is done to the finished page.
"""

import re

from flask import Response

_LETTERS = (
    "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"  # Hebrew, Arabic and others
)
_RUN = re.compile(f"[{_LETTERS}](?:[ .\u200c\u200d-]*[{_LETTERS}])*")
_NOT_TEXT = re.compile(r"(<(?:title|textarea|option)\b[^>]*>[^<]*|<[^>]*>)")  # no element may go in these


def isolate_right_to_left(response: Response) -> Response:
    """Put each run of right-to-left words in a page's text inside a <bdi>."""
    if (
        response.mimetype == "text/html"
        and response.is_sequence
        and _RUN.search(page := response.get_data(as_text=True))
    ):
        parts = _NOT_TEXT.split(page)
        parts[::2] = (_RUN.sub(r"<bdi>\g<0></bdi>", text) for text in parts[::2])
        response.set_data("".join(parts))
    return response
