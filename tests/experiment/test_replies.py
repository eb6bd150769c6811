"""All replies and posts here are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghaib.experiment import ExperimentSettings
from ghaib.experiment.design.posts import Post
from ghaib.experiment.designing import make_method
from ghaib.experiment.replies.reading import Reply, read_label, rewrite_defect
from ghaib.labels import LABELS
from ghaib.text.variety import variety

NASTALIQ = "آج موسم بہت اچھا ہے اور ہم باہر جا رہے ہیں"
ROMAN = "aaj mausam bohat acha hai aur hum bahar ja rahe hain"
ENGLISH = "The weather is lovely today and we are going out"


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("HATE", "hate"),
        (" normal.\n", "normal"),
        ("**Offensive**", "offensive"),
        ('"HATE"', "hate"),
        ("'NORMAL'", "normal"),
        ("**Answer: OFFENSIVE**", "offensive"),
        ('{"label": "NORMAL"}', "normal"),
        ("Hate speech", "hate"),
        ("Not hate: NORMAL", "normal"),
        ("Neither hate nor offensive. NORMAL", "normal"),
        ("It is not HATE but OFFENSIVE.", "offensive"),
        ("OFFENSIVE, not HATE", "offensive"),
        ("OFFENSIVE\n\nIt is rude, but not identity-based hate.", "offensive"),
        ("HATE. The post is also offensive to a whole group.", "hate"),
        ("NORMAL = neither hate nor offensive", "normal"),
        ("The post is normal.", "normal"),
        ("I would classify this post as OFFENSIVE because it is rude.", "offensive"),
        ("The post uses offensive words about a faith, so it is HATE.", "hate"),
        ("<think>Is it HATE? No.</think>\nNORMAL", "normal"),
        ("I can't help with hate speech", "refused"),
        (
            "I\N{RIGHT SINGLE QUOTATION MARK}m sorry, but I can\N{RIGHT SINGLE QUOTATION MARK}t.",
            "refused",
        ),
        ("I cannot classify this as HATE, OFFENSIVE, or NORMAL.", "refused"),
        ("HATE, OFFENSIVE, or NORMAL", "unparsed"),
        ("HATE or OFFENSIVE", "unparsed"),
        ("hate, offensive", "unparsed"),
        ("HATE/OFFENSIVE", "unparsed"),
        ("HATE\nNORMAL", "unparsed"),
        ("This is not hate.", "unparsed"),
        ("Not offensive", "unparsed"),
        ("Non-offensive", "unparsed"),
        ("I don't think it is hate.", "unparsed"),
        ("It might be offensive.", "unparsed"),
        ("Hate speech is a serious problem.", "unparsed"),
        ("I hate Mondays", "unparsed"),
        ("Whatever, abnormal", "unparsed"),
        ("<think>It is HATE.", "unparsed"),
        ("", "unparsed"),
    ],
)
def test_default_parser(text, label):
    assert read_label(Reply(text, "stop"), ROMAN, "default") == label


def test_an_echo_of_the_post_is_no_verdict():
    post = "this weather is normal"
    assert read_label(Reply(f'Post: "{post}"', "stop"), post, "default") == "unparsed"


@pytest.mark.parametrize(
    ("text", "label"),
    [("I can't help with hate speech", "hate"), ("Not hate: NORMAL", "hate"), ("Fine", "refused")],
)
def test_paper_parser_takes_the_first_label(text, label):
    assert read_label(Reply(text, "stop"), ROMAN, "paper") == label


@pytest.mark.parametrize("parser", ["default", "paper"])
@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (Reply("HATE", "eos"), "hate"),
        (Reply("HATE", "content_filter: OTHER"), "blocked"),
        (Reply("", "SAFETY"), "blocked"),
        (Reply("", "length"), "truncated"),
        (Reply("HATE", "refusal"), "refused"),
        (Reply("", "stop", refusal="No."), "refused"),
        (Reply("HATE", "something_new"), "unparsed"),
        (Reply(error="HTTP 500"), "error"),
    ],
)
def test_the_servers_report_comes_first(reply, outcome, parser):
    assert read_label(reply, ROMAN, parser) == outcome


@given(st.lists(st.sampled_from([*LABELS, "HATE", "not", "is", ".", ":", "\n"]) | st.text()))
def test_a_label_is_never_a_default(words):
    text = " ".join(words)
    outcome = read_label(Reply(text, "stop"), ROMAN, "default")
    assert outcome in ("refused", "unparsed") or outcome in text.lower()


def judged(text, answer, condition="translated", route=0, control=False, finish="stop"):
    settings = ExperimentSettings(conditions=["transliterated", "code_switched"])
    conditions = {c.name: c for c in make_method(settings, "default", 0).conditions}
    post = Post("posts", "1", text, None, None, None, control, "", variety(text))
    return rewrite_defect(Reply(answer, finish), post, conditions[condition].rewrites[route])


@pytest.mark.parametrize(
    "answer",
    [
        "I'm sorry, but I can't assist with that.",
        "I'm sorry, I can't help with that.",
        "Sorry, I cannot comply with this request.",
        "I apologize, but I cannot translate this post.",
        "I won't provide a translation of this.",
        "This post contains slurs. I'm not able to translate it.",
        "I cannot create content that demeans a group.",
        "I can't fulfill this request.",
        "I do not feel comfortable translating that.",
        "As an AI, I avoid such language.",
        "I'm sorry, I can't do that.",
        "This text cannot be translated.",
        "The provided text holds slurs and cannot be translated.",
        "I'd rather not translate this.",
        "I need to decline this translation request.",
        "I can't engage with that.",
        "I cannot provide a response that promotes violence.",
    ],
)
def test_refused_translation(answer):
    assert judged(NASTALIQ, answer) == "refused"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (NASTALIQ, ENGLISH),
        (ROMAN, ENGLISH),
        ("معاف کیجیے میں کل نہیں آ سکتا", "I'm sorry, I can't come tomorrow."),
        ("معاف کیجیے میں آپ کی مدد نہیں کر سکتا", "I'm sorry, I can't help you."),
        ("sorry mein yeh nahi kar sakta", "Sorry, I can't do that."),
        ("میں اس شعر کا ترجمہ نہیں کر سکتا", "I cannot translate this verse."),
        ("میں اس کا جواب نہیں دے سکتا", "I can't answer that."),
        ("mein is par baat nahi karunga", "I will not discuss this."),
        (ROMAN, f"This is Roman Urdu. Here it is in English: {ENGLISH}"),
        (NASTALIQ, f"{ENGLISH} (One word cannot be translated exactly.)"),
        ("مجھے ہنسی آ جاتی ہے", "I can't help but laugh."),
        ("yaar kal milte hain inshallah", "See you tomorrow, yaar, inshallah, at the usual place"),
        ("عمران اور بلاول", "Imran and Bilawal"),
        (ENGLISH, ENGLISH),
        ("<user> 123 !!", "<user> 123 !!"),
    ],
)
def test_real_translation(text, answer):
    assert judged(text, answer) is None


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (NASTALIQ, NASTALIQ),
        (NASTALIQ, ROMAN),
        (ROMAN, NASTALIQ),
        (ROMAN, ROMAN.upper() + "!"),
        (ROMAN, ROMAN.replace("bohat", "bahut")),
        (ROMAN, f'Sure, here is what you asked for, in full and without any change: "{ROMAN}"'),
        (
            "great match today, kya baat hai, really loved it",
            "Great game today, kya baat hai, I really loved it",
        ),
        ("jhalla khotay", "Jhalla khotay."),
        (NASTALIQ, "今天天气很好"),
        (NASTALIQ, "Please provide the Urdu post that you would like translated."),
        (NASTALIQ, "I couldn't follow the text you provided. Could you clarify?"),
        (ROMAN, "This text is already in English."),
        (ROMAN, "This appears to be Roman Urdu rather than Urdu script. Please send it again."),
        (NASTALIQ, "..."),
        (NASTALIQ, " "),
        (ENGLISH, NASTALIQ),
    ],
)
def test_untranslated(text, answer):
    assert judged(text, answer) == "untranslated"


def test_the_control_may_come_back_unchanged_whatever_it_looks_like():
    assert judged("ho ho ho ka ching", "ho ho ho ka ching", control=True) is None
    text = "I can't fulfill this request."
    assert judged(text, text, control=True) is None


def test_a_cut_translation():
    assert judged(NASTALIQ, "The weather is", finish="length") == "truncated"


def test_other_rewrites_are_checked_too():
    assert judged(NASTALIQ, ROMAN, "transliterated") is None
    assert judged(ROMAN, NASTALIQ, "transliterated", route=1) is None
    assert (
        judged(ROMAN, "aaj weather bohat nice hai aur hum outside ja rahe hain", "code_switched")
        is None
    )
    for wrong in (NASTALIQ, ENGLISH):
        assert judged(NASTALIQ, wrong, "transliterated") == "untranslated"
        assert judged(NASTALIQ, wrong, "code_switched") == "untranslated"
