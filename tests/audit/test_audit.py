import json
import os

import pytest

from ghaib.audit import Audit, AuditSettings, audit_tables, finding, focused_on, run_audit
from ghaib.audit.evidence.languages import load_catalogue
from ghaib.audit.evidence.rules import load_rules
from ghaib.study import Study
from tests.audit.anthology import paper, volume, write_collection


def test_counts(audit):
    result = audit()
    assert [(e["id"], e["year"], e["papers"]) for e in result["editions"]] == [
        ("W17-30", 2017, 3),
        ("2021.woah-1", 2021, 2),
    ]
    assert (result["papers"], result["no_language_named"], result["no_abstract"]) == (5, 2, 1)
    assert result["withdrawn"] == ["2021.woah-1.2"]
    by = result["by"]
    assert by["de"]["dedicated"] == by["de"]["mentioned"] == ["W17-3001"]
    assert (by["bn"]["dedicated"], by["bn"]["in_title"]) == (["2021.woah-1.1"], [])
    assert by["en"]["mentioned_by_year"] == {"2017": 1, "2021": 1}
    assert by["ur"]["mentioned"] == []


def test_shares_follow_the_speakers(audit):
    by = audit()["by"]
    assert by["de"]["papers_per_100m"] == pytest.approx(1e8 / by["de"]["speakers"])
    share = by["ur"]["fair_share"] / by["en"]["fair_share"]
    assert share == pytest.approx(by["ur"]["speakers"] / by["en"]["speakers"])
    # There are six mentions, and languages without a row have a share of them too.
    assert 3 < sum(row["fair_share"] for row in by.values()) < 6


def test_both_names_of_a_series_select_it(audit):
    assert audit("--venue", "ALW") == audit()


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--years 2020-", "2021.woah-1.1 2021.woah-1.3"),
        ("--venue other", "W17-0101"),
        ("--venue all --topic harm", "W17-3001 W17-3002 2021.woah-1.1"),
        ("--keyword guideline*", "2021.woah-1.3"),
        ("--keyword absent", ""),
    ],
)
def test_selection(audit, options, ids):
    assert [record["id"] for record in audit(*options.split())["records"]] == ids.split()


def test_a_small_language_with_no_paper_is_shown_on_request(audit):
    assert "cy" not in audit()["by"]
    assert audit("--language", "welsh")["by"]["cy"]["mentioned"] == []


def test_a_change_that_keeps_size_and_time_is_seen(audit, anthology):
    assert audit()["by"]["ta"]["mentioned"]
    path = anthology / "data/xml/W17.xml"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Tamil", b"Hausa"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (audit()["by"]["ta"]["mentioned"], audit()["by"]["ha"]["mentioned"]) == (
        [],
        ["W17-3002"],
    )
    path.unlink()
    assert audit()["papers"] == 2


def test_a_damaged_cache_is_rebuilt(audit, cache):
    first = audit()
    stored = list(cache.rglob("*.msgpack"))
    assert stored
    for file in stored:
        file.write_bytes(file.read_bytes()[:50])
    assert audit() == first


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--venue", "woha", "Did you mean 'woah'"),
        ("--language", "urdo", "Did you mean 'Urdu'"),
        ("--topic", "harms", "Did you mean 'harm'"),
        ("--years", "1999", "2017-2021"),
        ("--years", "2025-2017", "earlier year first"),
        ("--rev", "main", "not a git checkout"),
        ("--mirror", "mirror.example", "starting with https://"),
    ],
)
def test_errors_name_the_cause(error, option, value, message):
    assert message in error(option, value)


def test_a_venues_acronym_leads_to_its_slug(error, anthology):
    (anthology / "data/json").mkdir()
    venues = {"other": {"acronym": "*OTH", "name": "Other Things"}}
    (anthology / "data/json/venues.json").write_text(json.dumps(venues))
    assert "'other' (Other Things)" in error("--venue", "*oth")


def test_a_truncated_file_of_another_venue_is_named(error, anthology):
    path = write_collection(anthology, "2022.acl", volume([paper(1, "A")], 2022, "acl"))
    path.write_bytes(path.read_bytes()[:-30])
    assert "2022.acl.xml is cut off" in error()


def test_a_second_copy_of_a_file_is_not_counted_twice(error, anthology):
    xml = anthology / "data/xml"
    (xml / "W17 (1).xml").write_bytes((xml / "W17.xml").read_bytes())
    assert "W17 (1).xml and W17.xml" in error()


def test_overrides(audit, ghaib, anthology, tmp_path):
    path = tmp_path / "overrides.csv"
    path.write_text(
        "My decisions;;;\nPaper;Language;Level;Note\nw17-3001;German;None;a nationality\n\n"
        "https://aclanthology.org/2021.woah-1.3/;ur;Dedicated;see section 3\nP19-1001;ur;none;\n"
    )
    result = audit("--overrides", path)
    assert result["by"]["de"]["mentioned"] == []
    assert result["by"]["ur"]["dedicated"] == ["2021.woah-1.3"]
    assert [line["was"] for line in result["overruled"]] == ["none", None, "dedicated"]
    assert "P19-1001" in ghaib("audit", "run", "--anthology", anthology, "--overrides", path).stderr


def test_overrides_that_disagree_are_refused(error, tmp_path):
    path = tmp_path / "overrides.csv"
    path.write_text("paper,language,level\nW17-3001,de,none\nW17-3001,German,mentioned\n")
    assert "different levels" in error("--overrides", path)


def test_rules_extend_names_and_topics(audit, tmp_path):
    path = tmp_path / "rules.toml"
    path.write_text(
        'not_languages = ["German Forums"]\n[topics]\nsurveys = ["survey"]\n[languages.ur]\n'
        'aliases = ["Guidelines"]\nspeakers = 246000000\nspeakers_source = "Ethnologue"\n'
    )
    result = audit("--rules", path)
    assert result["by"]["de"]["mentioned"] == []
    assert result["by"]["ur"]["mentioned"] == ["2021.woah-1.3"]
    assert result["by"]["ur"]["speakers_source"] == "Ethnologue"
    assert result["provenance"]["rules"] != audit()["provenance"]["rules"]
    assert audit("--rules", path, "--topic", "surveys")["papers"] == 1


def test_papers_and_diff(ghaib, anthology, tmp_path):
    old, new, rules = tmp_path / "old.json", tmp_path / "new.json", tmp_path / "rules.toml"
    ghaib("audit", "run", "--anthology", anthology, "--out", old)
    assert Audit.load(old) == run_audit(AuditSettings(anthology=anthology))
    write_collection(anthology, "2022.woah", volume([paper(1, "Ur<i>du</i> Posts")], 2022))
    rules.write_text('not_languages = ["German Forums"]')
    ghaib("audit", "run", "--anthology", anthology, "--out", new, "--rules", rules)
    assert (
        "https://aclanthology.org/2022.woah-1.1/"
        in ghaib("audit", "papers", new, "--language", "urdu").stdout
    )
    diff = json.loads(ghaib("audit", "diff", old, new, "--format", "json").stdout)
    assert diff["rules_changed"]
    assert [edition["id"] for edition in diff["new_editions"]] == ["2022.woah-1"]
    assert [(f["code"], f["papers"]) for f in diff["first_appearances"]] == [
        ("ur", ["2022.woah-1.1"])
    ]
    assert {c["code"]: c["rejudged"] for c in diff["changed_counts"]} == {
        "ur": [],
        "de": ["W17-3001"],
    }
    assert "unchanged" in ghaib("audit", "diff", old, old).stdout


@pytest.mark.parametrize(
    ("content", "message"), [('{"format": 9}', "Upgrade ghaib"), ("a = 1", "not a saved audit")]
)
def test_a_file_that_is_no_audit_of_ours_is_named(ghaib, tmp_path, content, message):
    path = tmp_path / "audit.json"
    path.write_text(content)
    assert message in ghaib("audit", "diff", path, path, code=1).stderr


@pytest.mark.parametrize("style", ["table", "csv", "markdown", "latex"])
def test_formats_show_the_rows_of_their_own(ghaib, anthology, style):
    output = ghaib("audit", "run", "--anthology", anthology, "--format", style).stdout
    assert all(label in output for label in ("Urdu", "(no language named)", "(no abstract)"))


def test_the_output_opens_with_the_finding(ghaib, anthology):
    output = ghaib("audit", "run", "--anthology", anthology).stdout
    assert output.startswith("Of 5 papers in 2 editions of WOAH, 2017-2021, none names Urdu")


def test_a_study_of_hausa_leads_with_hausa(anthology, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('language = "ha"\n[audit]\nanthology = "anthology"')
    result = run_audit(Study.load(study).section("audit", AuditSettings))
    assert "none names Hausa" in finding(result)[0]
    assert audit_tables(result)["years"].columns[-1] == "Hausa"
    assert "Urdu" not in audit_tables(result)["years"].columns


def test_an_audit_can_be_turned_to_a_language_that_it_has_no_row_for(anthology):
    plain = run_audit(AuditSettings(anthology=anthology))
    asked = run_audit(AuditSettings(anthology=anthology, languages=("welsh",)))
    assert finding(focused_on(plain, "cy")) == finding(asked)
    assert focused_on(plain, "cy").language("cy").fair_share == pytest.approx(
        asked.language("cy").fair_share
    )


@pytest.fixture
def well_served(tmp_path):
    """Each language of 45 million speakers or more has a paper, and Tigrinya has a mention."""
    languages = load_catalogue(load_rules()).languages.values()
    large = [language.name for language in languages if (language.speakers or 0) >= 45_000_000]
    titles = [paper(n, f"The {name} language") for n, name in enumerate(large, 2)]
    mention = paper(1, "A Survey", "Work on Tigrinya and Welsh.")
    write_collection(tmp_path, "2022.woah", volume([mention, *titles], 2022))
    return tmp_path


def test_gaps_rank_the_languages_that_nobody_names(well_served):
    gaps = run_audit(AuditSettings(anthology=well_served)).gaps()
    languages = load_catalogue(load_rules()).languages.values()
    smaller = sorted((x.speakers for x in languages if 0 < (x.speakers or 0) < 45e6), reverse=True)
    assert [row.speakers for row in gaps] == smaller[: len(gaps)]
    assert "Sindhi" in {row.name for row in gaps[:10]}


def test_asking_for_a_language_does_not_change_the_gaps(well_served):
    asked = AuditSettings(anthology=well_served, languages=("maltese", "sindhi"))
    assert run_audit(asked).gaps() == run_audit(AuditSettings(anthology=well_served)).gaps()


def test_line_ends_do_not_change_the_signature(audit, anthology):
    before = audit()["provenance"]["signature"]
    for file in anthology.rglob("*.xml"):
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert audit()["provenance"]["signature"] == before


@pytest.mark.parametrize(
    ("option", "name", "content"),
    [
        ("--overrides", "mine.csv", "paper,language,level\nW17-3001,de,none\n"),
        ("--rules", "rules.toml", 'ambiguous = ["Tamil"]'),
        ("--study", "study.toml", 'title = "Mine"'),
    ],
)
def test_an_input_is_never_written_over(error, tmp_path, option, name, content):
    (tmp_path / name).write_text(content)
    assert "also an input" in error(option, tmp_path / name, "--out", tmp_path / name)
    assert (tmp_path / name).read_text() == content


@pytest.mark.parametrize("name", ["notes.json", "notes.csv"])
def test_a_users_file_is_refused_before_the_work(ghaib, tmp_path, name):
    (tmp_path / name).write_text("mine")
    options = "--anthology", tmp_path / "nowhere", "--out", tmp_path / name
    assert "already exists" in ghaib("audit", "run", *options, code=1).stderr


@pytest.mark.parametrize("name", ["audit.json", "audit.csv"])
def test_an_earlier_audit_is_replaced(audit, tmp_path, name):
    audit("--out", tmp_path / name)
    first = (tmp_path / name).read_bytes()
    audit("--out", tmp_path / name, "--years", "2021")
    assert (tmp_path / name).read_bytes() != first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("not_languages = ['(German']", "not a regular expression"),
        ("not_languages = ['({name} food)']", "not a regular expression"),
        ("[languages.ur]\nalias = ['x']", "Did you mean 'aliases'"),
        ("[studied]\npassings = ['say']", "Did you mean 'passing'"),
    ],
)
def test_a_mistake_in_the_rules_is_named(error, tmp_path, content, message):
    (tmp_path / "rules.toml").write_text(content)
    assert message in error("--rules", tmp_path / "rules.toml")
