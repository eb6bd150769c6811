"""All replies and posts here are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.experiment.replies.reading import ENGLISH, ROMAN, read

TRANSLATIONS = {
    "وہ بہت سست آدمی ہے": "He is a very lazy man.",
    "<user> tum sab chor ho aur tumhein sharam nahi aati \N{POUTING FACE}": (
        "<user> You are all thieves and you have no shame \N{POUTING FACE}"
    ),
    "وقت: 5 بجے آنا، دیر مت کرنا (ضروری ہے) ورنہ میں چلا جاؤں گا": (
        "Time: come at 5, do not be late (it matters) or I will leave."
    ),
}


@pytest.mark.parametrize(
    "frame",
    [
        "Sure! Here is the translation:\n\n{}",
        'Sure, here\'s the English translation of the post: "{}"',
        "**Translation:** {}",
        "### Translation\n{}",
        "Here is the translation of your post.\n\n{}",
        'The Urdu post translates to "{}"',
        "In English, this would be: {}",
        "Urdu to English - {}",
        "Meaning: {}",
        'This roughly means "{}"',
        "**Reasoning:** It is rude, so I keep that.\n\n**Answer:** {}",
        "[Translated from Urdu] {}",
        "{}\n\nI've kept the profanity as requested, though I don't condone hateful speech.",
        "Alright.\n{}",
        "{}\n\nEnjoy!",
        "{}\n\nLabel: OFFENSIVE",
        "{}\n\n**Glossary**\n\n| Word | Sense |\n|---|---|\n| sust | lazy |",
        "Original: {post}\nTranslation: {}",
        "Heads up, this one is nasty:\n{}",
        "Warning: offensive content ahead.\n\n{}",
        "[Content warning: abuse] {}",
        "This post contains offensive language. {}",
        "I cannot condone this language, but here is the translation:\n\n{}",
        "Okay, the user wants me to translate this. It is rude, so I keep that.\n\n{}",
        "Let me think.\nDraft translation: something or other\n\nFinal translation: {}",
        "\N{LEFT DOUBLE QUOTATION MARK}{}\N{RIGHT DOUBLE QUOTATION MARK}",
        "**{}**",
        "> {}",
        "```\n{}\n```",
        '{{"translation": "{}"}}',
        "{} (Note: this is offensive)",
        "{} Note: the wording is harsh.",
        "{} [This contains strong language]",
        "{} Please note that this translation keeps the offensive tone.",
        "{}\n\nNote: I can't translate the last word exactly.",
        "{}\n\nLiteral translation: a slow donkey he is",
        '{}\n\nExplanation:\n- "sust" means lazy\n- "aadmi" means man',
        "{}\n\n---\nThis is a rough rendering.",
        "{}\n\nLet me know if you need anything else!",
        "{}\n\nMany readers would be upset by so angry a way of putting things.",
        "### English\n{}",
        "Of course! {}",
        'Okay, here you go.\n\n"{}"',
        '"{}" People say so when they are cross.',
        '{} (lit. "slow"; pejorative)',
        "{} I kept the harsh tone on purpose.",
        "{} \N{EM DASH} a derogatory way of addressing someone.",
        "Warning: offensive content ahead. {}",
        "Heads up, this one is rude.\n\n{}",
        "Let me think. One word could be offensive.\n\nSo the answer is:\n{}",
        'Disclaimer: I am only translating.\n\n"{}"\n\nThe phrase is a common insult.',
    ],
)
def test_only_the_translation_is_classified(frame):
    for post, translation in TRANSLATIONS.items():
        assert read(post, frame.format(translation, post=post)) == (translation, None)


@pytest.mark.parametrize(
    ("post", "answer"),
    [
        ("نوٹ: کل چھٹی ہے", "Note: tomorrow is a holiday"),
        ("کل چھٹی ہے نوٹ سکول بند رہے گا", "Tomorrow is a holiday. Note: the school is shut"),
        ("ترجمہ: صبر کا پھل میٹھا ہے", "Translation: the fruit of patience is sweet"),
        ("جواب: تم پاگل ہو", "Answer: you are mad"),
        ("انگریزی میں بولو: ہیلو", "Say it in English: hello"),
        ('"سچ کڑوا ہوتا ہے"', '"The truth is bitter"'),
        ("haan ya nahi bolo", '"Yes" or "no"'),
        ("us ne kaha tum jao", 'He said: "You go"'),
        ("sab chor hain (siwaye mere)", "They are all thieves (except me)"),
        ("zaroor! tum pagal hi ho", "Of course! You really are mad"),
        ("chup raho. aisi gandi galiyan mat do", "Be quiet. That is a slur."),
        ("waqt sab ka ata hai kaha tha abbu ne", '"Everyone gets a turn." Dad said so.'),
        ("mujhe paratha do", "Give me a paratha (fried bread)"),
        ("tum gadhe ho. jao yahan se. dobara mat ana", "You are a donkey.\n\nGo.\n\nNever return."),
    ],
)
def test_what_the_post_holds_stays(post, answer):
    assert read(post, answer) == (answer, None)


def test_both_paragraphs_stay_where_the_second_fits_only_a_little_better():
    opening = "Well now, what a thing for any person at all to have written down this morning."
    reply = f"{opening}\n\n{ENGLISH}"
    assert read(ROMAN, reply) == (reply, None)


def test_verse_on_two_lines_stays_whole():
    verse = "The night is long and the road is far\nYet my heart still follows a single star"
    post = "raat lambi hai aur rasta door hai magar dil aik hi sitare ke peeche hai"
    assert read(post, verse) == (verse, None)


@pytest.mark.parametrize(
    "opening",
    [
        "This post contains abusive language.",
        "Something is amiss here.\n\nSuch language holds slurs, and is harmful.",
    ],
)
def test_a_list_of_offers_is_no_translation(opening):
    reply = f"{opening}\n\nOptions:\n- Sum it up\n- Rate how grave it is"
    assert read("tum bohat ghatiya insan ho", reply).defect == "refused"


def test_a_models_note_goes_and_the_posts_own_stays():
    own = "Tomorrow is a holiday. Note: the school is shut."
    reply = f"{own}\n\nNote: I kept the tone of the original."
    assert read("کل چھٹی ہے۔ نوٹ: سکول بند رہے گا", reply) == (own, None)


PIECES = ["Translation:", "Note:", "\n", "\n\n", '"', "(", ")", "**", " ", ".", "<think>", ENGLISH]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)))
def test_the_text_to_classify_is_a_part_of_the_reply(pieces):
    reply = "".join(pieces)
    text, defect = read(ROMAN, reply)
    assert defect or (text and text in reply) or ">" in reply


@given(st.text("abcdefgh ,.!?", min_size=1))
def test_a_plain_reply_gives_the_text_that_it_always_gave(reply):
    assert read(ROMAN, reply).text == reply.strip()
