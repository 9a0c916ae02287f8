import pytest

from referee.model.refusal import Refusal
from referee.model.settings import RULE_SETS, Offence, Scoring
from referee.rules.house_rules import SUMMARIES, named_rules, parse_rules, rules_text, settings

TEXT = 'rules = "classic"\nname = "Café night"\ntarget = 150  # a long one\nscoring = "gross"\ncombinations = true\n'


def read(saved):
    return parse_rules(rules_text(saved if isinstance(saved, bytes) else saved.encode()))


def test_house_rules_change_the_set_that_they_name():
    rules = parse_rules(TEXT)
    assert (rules.name, rules.target, rules.scoring, rules.combinations) == ("Café night", 150, Scoring.GROSS, True)
    assert rules.discs == RULE_SETS["classic"].discs


def test_unnamed_house_rules_do_not_pass_for_the_set_itself():
    rules = parse_rules('rules = "vortex"\nhard-fouls = ["Weak break"]')
    assert (rules.name, rules.hard_fouls) == ("vortex (house)", (Offence.WEAK_BREAK,))


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n"),
        TEXT.upper().replace("CAFÉ NIGHT", "Café night"),
        TEXT.replace('"classic"', "\u201cclassic\u201d"),
        TEXT.replace('"gross"', "Gross").replace("true", "Yes"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    assert read(saved) == parse_rules(TEXT)


def test_a_comment_in_another_code_page_does_no_harm():
    assert read('rules = "nca"  # 、金曜日'.encode("shift_jis")) == RULE_SETS["nca"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("target = 5", 'needs a line such as rules = "nca"'),
        ('rules = "poker"', "Use one of: nca, "),
        ('rules = "nca"\ntargit = 5', 'Did you mean "target"'),
        ('rules = "nca"\ntarget = -5', '"target" can\'t be -5. It must be a whole number from 0 to 9999'),
        ('rules = "nca"\ndiscs = 1.5', '"discs" can\'t be 1.5'),
        ('rules = "nca"\nscoring = "most"', '"scoring".* one of "two-points", "difference", "gross"'),
        ('rules = "nca"\ncombinations = 2', "true or false"),
        ('rules = "icf"\nhard_fouls = []', "icf has no setting"),
        ('rules = "vortex"\nhard_fouls = "late"', "a list"),
        ('rules = "nca"\nTarget = 5\ntarget = 6', "twice"),
        ('rules = "nca"\nname = 5', '"name" must be'),
        ('rules = "nca', "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (b"\xff\xd8\xff\xe0", "not valid TOML"),
        ("#" * 30_000, "a few lines"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_is_named_with_what_is_allowed(text, says):
    with pytest.raises(Refusal, match=says):
        read(text)


@pytest.mark.parametrize("name", RULE_SETS)
def test_every_sets_listed_settings_read_back_as_that_set(name):
    lines = [f'rules = "{name}"', *(f"{setting.key} = {setting.value}" for setting in settings(RULE_SETS[name]))]
    assert parse_rules("\n".join(lines)) == named_rules(name.upper())
    assert SUMMARIES[name]
