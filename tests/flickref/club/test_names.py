"""Names and lists, as people type and paste them."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from flickref.club.entry_list import read_entry_list
from flickref.store import Store
from referee.model.log import Setup, TypedResult
from referee.model.settings import RULE_SETS
from tests.flickref.club.events import key
from tests.flickref.store.test_fixtures import FIXTURES

THREE, FULL, PAIRS = "Ann|Bob|Cy", "Ann Lee|Bob Roy|Cy Day", "Ann&Bob|Cy&Di"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffAnn\r\n\r\n Bob \r\nCy\r\n", THREE),
        ("1. Ann\n2) Bob\n#3 Cy", THREE),
        ("1.\tAnn\n2.\tBob\n3.\tCy", THREE),
        ("1 - Ann\n2.Bob\n3 Cy\n4.", THREE),
        ("- Ann\n* Bob\n\u2022\tCy\n-----", THREE),
        ("Players\nAnn\nBob\nCy", THREE),
        ("Club night, 3 March\n\nName\nAnn\nBob\nCy", THREE),
        ("Coming tonight:\nAnn\nBob\nCy", THREE),
        ("Ann, Bob, Cy", THREE),
        ("Ann,Bob,Cy,", THREE),
        ("Ann; Bob; Cy", THREE),
        ("Ann\tBob\tCy", THREE),
        ("Ann, Bob and Cy", THREE),
        ("Tonight: Ann, Bob, and Cy", THREE),
        ("Ann and Bob and Cy", THREE),
        ("Ann, Bob\nCy", THREE),
        ("Ann,\nBob,\nCy", THREE),
        ("Ann,,\nBob,,\n,,\nCy,,", THREE),
        ("Ann, Bob, Cy\nDi, Ed, Flo", f"{THREE}|Di|Ed|Flo"),
        ("1\tAnn\tann@example.org\t12.5\n2\tBob\t\t9\n3\tCy\t555-0101\t3", THREE),
        ("No.,Club,Name,Paid\n1,Leeds,Ann,yes\n2,York,Bob,no\n3,,Cy,", THREE),
        ('sep=;\n"Name";"Club"\n"Ann";"Leeds"\n"Bob";"York"\n"Cy";""', THREE),
        ("| Player | Club |\n|---|---|\n| Ann | Leeds |\n| Bob | York |\n| Cy | |", THREE),
        ('Name,Note\nAnn,"paid\nlate"\nBob,\nCy,\nTotal,3', THREE),
        ("Name,Email\nAnn,ann@example.org\nBob,bob@example.org\nCy,\n,,", THREE),
        ("Ann;ann@example.org\nBob;bob@example.org\nCy;cy@example.org", THREE),
        ("Ann <ann@example.org>, Bob <bob@example.org>, Cy <cy@example.org>", THREE),
        ("1\ufe0f\u20e3 Ann\n2\u20e3 Bob\n\U0001f51f Cy", THREE),
        ("1. Ann 2. Bob 3) Cy", THREE),
        ("*Ann*\n**Bob**\nCy", THREE),
        ("Surname\tFirst name\nLee\tAnn\nRoy\tBob\nDay\tCy", FULL),
        ("Ann\tLee\nBob\tRoy\nCy\tDay", FULL),
        ("Ann Lee\tLeeds\nBob Roy\tYork\nCy Day\tHull", FULL),
        ("Ann and Bob", "Ann|Bob"),
        ("Ann and Bob\nCy & Di", PAIRS),
        ("1. Ann / Bob\n2. Cy + Di", PAIRS),
        ("Ann & Bob, Cy & Di", PAIRS),
        ("Team\tPlayer 1\tPlayer 2\nReds\tAnn\tBob\nBlues\tCy\tDi", PAIRS),
        ("Player 1\nPlayer 2", "Player 1|Player 2"),
        ("J. Smith\nMary-Ann O'Neil\nSandy Anderson\nAnn (2)", "J. Smith|Mary-Ann O'Neil|Sandy Anderson|Ann (2)"),
        ("No\nPam\n\U0001f98a\n\u0639\u0644\u064a\n\u674e", "No|Pam|\U0001f98a|\u0639\u0644\u064a|\u674e"),
        ("Ann Lee, Jr.\nBob Roy\nCy Day", "Ann Lee Jr.|Bob Roy|Cy Day"),
    ],
)
def test_a_list_is_read_as_its_writer_meant_it(text, expected):
    assert "|".join(map("&".join, read_entry_list(text).entrants)) == expected


def test_a_guess_and_a_fault_are_said_before_the_event_starts(services):
    assert "one player's two names" in services.events.read_list("Lee, Ann\nRoy, Bob").notes[0]
    assert services.events.read_list("Players\nAnn\nann").notes == [
        "Left out as a heading: Players",
        "ann is entered twice. Give each player a name of their own.",
    ]


def test_a_merge_keeps_the_spelling_of_the_player_who_stays(services):
    for name in ("Ann", "Anne"):
        services.matches.type_result(key(), RULE_SETS["nca"], [[name], ["Bob"]], TypedResult((5, 3)))
    assert services.players.rename(key(), "Anne", "ann").label == "Anne and Ann are now one player."
    assert sorted(services.players.names()) == ["Ann", "Bob"]


def test_a_name_holds_no_control_characters(services):
    typed = ["A\0nn\x1b", "\u202eBob\x1b[31m"]
    match_id = services.matches.start_game(key(), Setup(RULE_SETS["nca"], 2), typed).match_id
    assert [seat.name for seat in services.matches.load(match_id).result.seats] == ["Ann", "Bob"]


def test_an_upgrade_tidies_such_names_and_keeps_their_players_apart(tmp_path):
    shutil.copy(FIXTURES / "version-2.db", tmp_path / "flickref.db")
    with closing(sqlite3.connect(tmp_path / "flickref.db")) as old, old:
        old.execute("UPDATE players SET name = ?, key = ? WHERE name = 'Player 1'", ("Zoë\0", "zoë\0"))
    with Store(tmp_path) as store:
        assert [seat.name for seat in store.load("1").result.seats] == ["Zoë (2)", "Zoë"]
