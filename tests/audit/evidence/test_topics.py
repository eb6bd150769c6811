"""All titles and abstracts are invented."""

import pytest

from ghaib.audit.evidence.rules import load_rules
from ghaib.audit.evidence.topics import Keywords, TopicTest

RULES = load_rules()
ON_HARM = TopicTest(RULES.topic("harm", ()))


def test_keywords_are_whole_words():
    count = Keywords(["hate", "cyberbull*", "content moderation"]).count
    assert all(map(count, ["Hate-Speech", "on Cyberbullying", "content-moderation"]))
    assert not any(map(count, ["whatever", "chateau", "hated", "content and moderation"]))


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Finding Violence-Inciting Posts", ""),
        ("Spotting Cyberpredators in Chats", ""),
        ("Writing Counternarratives", ""),
        ("Sarcasm and Toxicity", "Sarcasm is common. Humour is too."),
        ("Who Labels What", "We study raters of hate speech."),
        ("A New Forum Corpus", "Some posts are toxic. We label each insult."),
    ],
)
def test_papers_on_harm(title, abstract):
    assert ON_HARM(title, abstract)


@pytest.mark.parametrize(
    ("title", "abstract"),
    [
        ("Extracting Chemotherapy Toxicity", "We read the notes of patients."),
        ("Un corpus de vulgarisation", ""),
        ("A Large Model", "It is fluent. We also filter toxic text."),
        ("A Small Encoder", "We test on sentiment analysis, parsing and hate speech."),
    ],
)
def test_papers_that_use_its_words_for_something_else(title, abstract):
    assert not ON_HARM(title, abstract)


def test_a_users_keyword_always_selects():
    assert TopicTest(RULES.topic("harm", ("notes",)))("Chemotherapy", "We read patients' notes.")
