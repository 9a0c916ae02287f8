"""A dashboard whose boards' workers are replaced by puppets, which report what a test tells them to."""

import json
from functools import cache
from typing import ClassVar

import cv2
import numpy as np
from jinja2 import BytecodeCache

from flickref.dashboard import build_app
from flickref.live.manager import BoardManager
from flickref.live.messages import Handled, Preview, Seen, ShotClip, WorkerConfig
from flickref.live.recorder import MatchDefaults
from flickref.services import Services
from flickref.store import Store
from referee.model.observed import Shot
from tools.simulator.play import OVERHEAD, exact_log, play
from tools.simulator.players import Script
from vision.sources.health import Health
from vision.status import Activity, Status
from webui.access import Access
from webui.server import Server

CAMERA = "Webcam #0a0b0c"
GREY = cv2.imencode(".jpg", np.full((*OVERHEAD.size_px[::-1], 3), 128, np.uint8))[1].tobytes()


@cache
def simulated(rules="nca", **script):
    return tuple(exact_log(play(Script(rules, **{"seed": 1, "rounds": 1, **script}))))


class Puppet:
    """Stands in for `WorkerSupervisor`."""

    def __init__(self, address, board):
        self.board, self.closed = board, False

    def start(self):
        self.start_t = self.board.begin()
        self.pulse()
        self.board.hear(Preview(GREY))

    def send(self, order):
        if isinstance(order, WorkerConfig):
            self.config = order

    def close(self):
        self.closed = True

    def pulse(self, trouble=None):
        self.board.hear(Health(trouble, size_px=OVERHEAD.size_px, rate=30))

    def show(self, *items):
        for item in (Status(Activity.READY), *items):
            self.board.hear(Seen(self.config.number, item))
            if isinstance(item, Shot):
                self.board.hear(ShotClip(item.t, [(t, GREY) for t in (item.t, item.rest_t)]))
            if not isinstance(item, Status):
                self.board.hear(Handled(getattr(item, "rest_t", item.t)))

    def play(self, entries, shots):
        """Take entries from an iterator, up to and including this many shots."""
        while shots:
            self.show(entry := next(entries))
            shots -= isinstance(entry, Shot)


class CompiledTemplates(BytecodeCache):
    """Shared by every test's app, which would otherwise compile each template again."""

    code: ClassVar = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.code[bucket.key] = bucket.code


class Night:
    """One run of the dashboard, served on loopback."""

    def __init__(self, folder, sources=(CAMERA,), defaults=None, port=0):
        self.store = Store(folder)
        self.manager = BoardManager(self.store, defaults or MatchDefaults())
        self.manager.open(sources)
        self.server = Server(port, Access())
        self.services = Services(self.store, self.manager)
        self.app = build_app(self.services, self.manager, self.server)
        self.app.jinja_env.bytecode_cache = CompiledTemplates()
        self.server.start(self.app)
        self.url, self.client = self.server.url, self.app.test_client()

    def camera(self, number=1):
        return self.manager.board(number)._supervisor

    def match(self, number=1):
        return self.client.get(f"/api/boards/{number}").json

    def shots(self, number=1):
        return [shot for round_ in self.match(number)["rounds"] for shot in round_["shots"]]

    def correct(self, kind, **fields):
        reply = self.client.post(
            f"/matches/{self.match()['id']}/fix", data={"entry": json.dumps({"kind": kind, **fields})}
        )
        assert reply.status_code == 200, reply.json

    def close(self):
        if self.server:
            self.server.close()
            self.services.close()
            self.manager.close()
            self.store.close()
            self.server = None
