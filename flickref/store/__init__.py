"""Matches, settings and replays, kept in the user's data folder."""

from flickref.store.errors import NoSuchMatch, StoreError
from flickref.store.store import Store
from flickref.store.stored import StoredMatch

__all__ = ["NoSuchMatch", "Store", "StoreError", "StoredMatch"]
