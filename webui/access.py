"""Who may do what. Anyone who can reach the dashboard may watch; the laptop and holders of the code keep score.

The code, the cookie that it earns, and so the camera's pictures, leave the laptop only over HTTPS.
"""

import secrets
import time
from collections.abc import Callable
from ipaddress import ip_address
from threading import Lock
from typing import Any, TypeVar
from urllib.parse import urlencode

from flask import current_app, request

from webui.requests import MOST_FORM_BYTES, MOST_OPEN_FORM_BYTES, Refused, size_in_words

View = TypeVar("View", bound=Callable[..., Any])

CODE_DIGITS = 6
COOKIE = "flickref_scorer"
LOOPBACK_NAMES = ("127.0.0.1", "localhost")
REQUESTS_PER_S = 1000  # from one address; thirty open pages make under 500
FREE_GUESSES = 5
GUESS_EVERY_S = 10.0  # after the free ones, so that trying every code from one phone takes months
MOST_ADDRESSES = 4096


def scorer_only(view: View) -> View:
    """Mark a route that shows the camera's picture. Routes that change something need no mark."""
    view.__dict__["audience"] = "scorer"
    return view


def laptop_only(view: View) -> View:
    """Mark a route that even the scorer's code doesn't open."""
    view.__dict__["audience"] = "laptop"
    return view


def anyone(view: View) -> View:
    """Mark a POST route that changes nothing."""
    view.__dict__["audience"] = "anyone"
    return view


def takes_files(most_bytes: int) -> Callable[[View], View]:
    """Mark a route whose body may be larger than a form's."""

    def mark(view: View) -> View:
        view.__dict__["most_bytes"] = most_bytes
        return view

    return mark


class Allowance:
    """A token bucket for each address. It refuses at once, since making a request wait would hold a thread."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s, self._burst = per_s, burst
        self._left: dict[str, tuple[float, float]] = {}
        self._lock = Lock()

    def take(self, address: str, amount: float = 1) -> bool:
        with self._lock:
            now = time.monotonic()
            left, then = self._left.pop(address, (self._burst, now))
            left = min(self._burst, left + (now - then) * self._per_s)
            self._left[address] = (left - amount if left >= amount else left, now)
            if len(self._left) > MOST_ADDRESSES:
                del self._left[next(iter(self._left))]
            return left >= amount


class Access:
    def __init__(self) -> None:
        self.lan_addresses: tuple[str, ...] = ()  # the laptop's own, while the dashboard is open to phones
        self.secure_port: int | None = None  # where it is then served over HTTPS
        self._requests = Allowance(REQUESTS_PER_S, REQUESTS_PER_S)
        self._guesses = Allowance(1 / GUESS_EVERY_S, FREE_GUESSES)
        self.renew_code()

    def renew_code(self) -> None:
        """Choose a new code. Phones that gave the old one stop being scorers."""
        self.code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
        self._token = secrets.token_urlsafe()

    def token_for(self, guess: str) -> str:
        """The cookie's value, in return for the right code."""
        if not (request.is_secure or self.is_laptop()):
            raise Refused("The scorer's code is taken only over an encrypted connection. Load the page again.", 403)
        if not self._guesses.take(request.remote_addr or ""):
            raise Refused(f"Too many tries. Wait {GUESS_EVERY_S:.0f} seconds.", 429)
        if not _same("".join(guess.split()), self.code):
            raise Refused("That is not the scorer's code. It is on the laptop, under Phones.", 403)
        return self._token

    def is_laptop(self) -> bool:
        return ip_address(request.remote_addr or "0.0.0.0").is_loopback

    def is_scorer(self) -> bool:
        return self.is_laptop() or (request.is_secure and _same(request.cookies.get(COOKIE, ""), self._token))

    def secure_url(self) -> str | None:
        """Where a phone on a plain page goes to give the code, and then come back. None if it need go nowhere."""
        if request.is_secure or self.is_laptop():
            return None
        back = request.args.get("back", "") if request.endpoint == "scorer.ask_for_code" else request.full_path
        return f"https://{request.host.partition(':')[0]}:{self.secure_port}/scorer?{urlencode({'back': back})}"

    def check(self) -> None:
        """Run before every request."""
        if not self._requests.take(request.remote_addr or ""):
            raise Refused(f"Over {REQUESTS_PER_S} requests a second. Slow down.", 429)
        # A page elsewhere can point a name of its own at this machine, so only our own names are answered.
        host = request.headers.get("Host", "")
        if host.partition(":")[0].lower() not in (*LOOPBACK_NAMES, *self.lan_addresses):
            raise Refused("Open the dashboard at the address that flickref printed.", 403)
        reads = request.method in ("GET", "HEAD")
        origin = f"{request.scheme}://{host}"
        if not reads and request.headers.get("Origin", origin) != origin:
            raise Refused("Another web page can't drive the dashboard.", 403)
        view = current_app.view_functions.get(request.endpoint or "")
        audience = getattr(view, "audience", "anyone" if reads or view is None else "scorer")
        if audience == "laptop" and not self.is_laptop():
            raise Refused("This can be done only on the laptop that runs flickref.", 403)
        if audience == "scorer" and not self.is_scorer():
            raise Refused("This needs the scorer's code.", 401)
        _limit_body(view, MOST_OPEN_FORM_BYTES if audience == "anyone" else MOST_FORM_BYTES)


def _limit_body(view: object, form_bytes: int) -> None:
    """Refuse a body that is over its route's limit, before anything reads it."""
    only_fields = request.mimetype in ("application/x-www-form-urlencoded", "application/json")
    request.max_content_length = most = form_bytes if only_fields else getattr(view, "most_bytes", form_bytes)
    request.max_form_memory_size = MOST_FORM_BYTES  # for the fields that come beside a file
    if (request.content_length or 0) > most:
        raise Refused(f"That is too large. The limit here is {size_in_words(most)}.", 413)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
