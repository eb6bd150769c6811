"""Invented posts for tests of matching, and the matching rules in their plainest form."""

import random
from functools import cache
from string import ascii_lowercase

from rapidfuzz import fuzz

from ghaib.corpora import clean, match_key

POST = (
    "aaj shaam bazaar mein bohat rush tha is liye hum ne socha ke kal subah jaldi nikal kar sabzi "
    "khareed lenge"
)
IN_NASTALIQ = "آج شام بازار میں بہت رش تھا اس لیے ہم نے سوچا کہ کل صبح جلدی نکل کر سبزی خرید لیں گے"


def changed(text, letters, generator):
    characters = list(text)
    for place in generator.sample(range(len(text)), min(letters, len(text))):
        characters[place] = generator.choice(["", *"aeiou", characters[place] + "z"])
    return "".join(characters)


def families(seed, count):
    """Random posts, each with copies that range from identical to too different to match."""
    generator, texts = random.Random(seed), ["😀", "😀", "😡"]
    for _ in range(count):
        text = "".join(generator.choices(ascii_lowercase + "    ", k=generator.randint(8, 120)))
        for _ in range(generator.randint(1, 6)):
            texts.append(text + generator.choice(["", "", "!"]))
            text = changed(text, generator.choice([0, 1, 3, 6]), generator)
    generator.shuffle(texts)
    return texts


@cache
def _forms(text):
    return clean(text), match_key(text)


def kind_of(a, b):
    (text_a, key_a), (text_b, key_b) = _forms(a), _forms(b)
    if text_a == text_b:
        return "exact"
    if key_a and key_a == key_b:
        return "same-key"
    if min(len(key_a), len(key_b)) >= 20 and fuzz.ratio(key_a, key_b) >= 90 - 1e-9:
        return "near"
    return None
