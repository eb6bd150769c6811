from ghaib.corpora import PublishSettings, plan_publication
from tests.corpora.invented import BOOK, MATCH, RAIN, TEA, build

PUBLIC = PublishSettings(repo="lab/posts", visibility="public")
MIT_CONDITION = "The above copyright notice and this permission notice shall be included"


def source(text, **settings):
    return [(text, "normal")], settings


def test_each_source_has_its_own_terms(tmp_path):
    release = build(
        tmp_path,
        first=source(RAIN, licence="MIT", copyright="Copyright (c) 2020 A. Example"),
        second=source(BOOK, licence="MIT License", copyright="Copyright (c) 2021 B. Example"),
        third=source(TEA, licence="Our terms", licence_note="Research only.", redistribute=True),
        closed=source(MATCH),
    )
    publication = plan_publication(release.path, PUBLIC)

    _, first, second, third, closed = publication.files["LICENSE"].decode().split("\nSource: ")

    assert first.index("2020 A. Example") < first.index(MIT_CONDITION)
    assert second.index("2021 B. Example") < second.index(MIT_CONDITION)
    assert "Research only." in third
    assert MIT_CONDITION not in third
    assert "withheld" in closed
    assert publication.notes == ()


def test_a_missing_copyright_line_is_pointed_out(tmp_path):
    release = build(tmp_path, mine=source(RAIN, licence="MIT"))
    (note,) = plan_publication(release.path, PUBLIC).notes
    assert "mine requires its copyright line" in note
