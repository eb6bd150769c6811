"""The signs that a passage is the rewriting, or the model's own words.

data/commentary.toml gives the points for each.
"""

import math
import re

from ghaib.experiment.replies.cues import grammar, latin_words
from ghaib.experiment.replies.layout import ReplyLayout, Totals
from ghaib.experiment.replies.shape import MASK, carried_things, misfit, stretch

Signs = dict[str, float]

_NAME = re.compile(r"(?<=[a-z,] )(?!English|Urdu|Roman)[A-Z][a-z]{2}")
_RULE_OR_TABLE = re.compile(r"[-*_=]{3,}|\|.*")
_PLAINLY_ITS_OWN, _MANY_POINTS = 3, 12


class PassageSigns:
    def __init__(self, layout: ReplyLayout) -> None:
        self._layout, post = layout, layout.post
        texts = [part.text for part in layout.parts]
        self._refusal = Totals(talk.refusal for talk in layout.talk)
        self._remark = Totals(talk.remark for talk in layout.talk)
        self._declining = Totals(talk.declining for talk in layout.talk)
        self._things = carried_things(post.text)
        self._carried = Totals(len(self._things & carried_things(text)) for text in texts)
        self._names = Totals(len(_NAME.findall(text)) for text in texts)
        self._shared = Totals(
            0 if cites else post.shares(latin_words(MASK.sub("", text)))
            for text, cites in zip(texts, layout.cites, strict=True)
        )
        in_post = grammar(post.text, post.language) if post.into_english else ()
        kinds = zip(*(grammar(text, "en") for text in texts), strict=True)
        self._grammar = list(zip(map(Totals, kinds), in_post, strict=False))

    def part(self, index: int) -> Signs:
        """For holding this part."""
        layout = self._layout
        text, talk = layout.parts[index].text, layout.talk[index]
        return {
            "part: declines": talk.declining > 0,
            "part: points for declining": talk.declining,
            "part: names the task": talk.remark > 0 and layout.post.lacks_word_in("tasks", text),
            "part: cites the post": layout.cites[index],
            "part: is a courtesy": layout.courtesies[index],
            "part: is a label": layout.is_label(index, "results", "notes"),
            "part: is a rule or a table": bool(_RULE_OR_TABLE.fullmatch(text))
            and text not in layout.post.text,
            "part: has a new emoji or number": not carried_things(text) <= self._things,
        }

    def joint(self, index: int) -> Signs:
        """For holding both this part and the one before it."""
        marks = self._layout.marks[index]
        if "new line" in marks and "\n" in self._layout.post.text:
            return {}
        return {f"joint: {mark}": 1 for mark in marks}

    def before(self, first: int) -> Signs:
        """For leaving out all before this part."""
        if not first:
            return {}
        layout, start = self._layout, first - 1
        while start and not {"stop", "new line"}.intersection(layout.marks[start]):
            start -= 1
        lead = "" if "stop" in layout.marks[first] else layout.text(start, first)
        signs = self._cut(first, 0, first) | {
            "hands over": layout.post.lacks_word_in("results", lead),
            "concludes": layout.post.lacks_word_in("conclusions", lead),
            "opens a note": layout.post.lacks_word_in("notes", lead),
            "offers a substitute": self._declining(0, first) > 0
            and layout.post.lacks_word_in("substitutes", lead),
            "is a courtesy": layout.courtesies[first - 1],
            "runs on": layout.parts[first].text[:1].islower(),
        }
        return {f"before: {name}": value for name, value in signs.items()}

    def after(self, end: int) -> Signs:
        """For leaving out this part and all after it."""
        if end == self._layout.count:
            return {}
        signs = self._cut(end, end, self._layout.count) | {
            "hands over": self._layout.is_label(end, "results"),
            "opens a note": self._layout.is_label(end, "notes"),
        }
        return {f"after: {name}": value for name, value in signs.items()}

    def passage(self, first: int, end: int) -> Signs:
        """For the passage as a whole."""
        layout = self._layout
        length = layout.length(first, end)
        stretched = stretch(length, layout.post.length)
        points = self._refusal(first, end) + self._remark(first, end)
        carried, enclosed = self._carried(first, end), layout.is_enclosed(first, end)
        shared = self._shared(first, end)
        kinds = [(held(first, end) > 0, in_post) for held, in_post in self._grammar]
        marks = [
            (count(first, end) - 2 * (enclosed and name in ("quote", "emphasis")), in_post)
            for name, (count, in_post) in layout.punctuation.items()
        ]
        signs: Signs = {
            "any passage": 1,
            "too long" if stretched > 0 else "too short": misfit(stretched),
            "odd length with listed words": misfit(stretched) * (points > 0),
            "listed words": min(points, 10),
            "many listed words": points >= _MANY_POINTS,
            "opens by declining": layout.talk[first].declining > 0,
            "listed words for its length": min(10 * points / (length + 20), 2),
            "listed words at its start": math.log1p(layout.talk[first].points),
            "no listed word, once cut": not points and end - first < layout.count,
            "listed words for a long post": (points > 0)
            * math.log1p(min(length, layout.post.length) / 60),
            "carries over": carried > 0,
            "carries nothing over": bool(self._things) and not carried,
            "leaves out what carries over": carried < min(self._carried.all, len(self._things)),
            "shares words": math.log1p(shared) * layout.post.into_english,
            "shares none with an English post": layout.post.may_stay and not shared,
            "has a name": self._names(first, end) > 0,
            "grammar kept": kinds.count((True, True)),
            "grammar added": kinds.count((True, False)),
            "grammar lost": kinds.count((False, True)),
            "punctuation added": sum(count > in_post for count, in_post in marks),
            "punctuation lost": sum(0 <= count < in_post for count, in_post in marks),
            "enclosed": enclosed,
        }
        return {f"passage: {name}": value for name, value in signs.items()}

    def _cut(self, at: int, first: int, end: int) -> Signs:
        """For a cut before part `at`, which leaves out the parts from `first` up to `end`."""
        layout = self._layout
        refusal, remark = self._refusal(first, end), self._remark(first, end)
        questions = layout.punctuation["question"][0]
        return dict.fromkeys(["any cut", *layout.marks[at]], 1.0) | {
            "declines": self._declining(first, end) > 0,
            "lectures": math.log1p(refusal),
            "remarks": math.log1p(remark),
            "is plainly its own": layout.talk[at - (first < at)].points >= _PLAINLY_ITS_OWN,
            "shows no sign": not (refusal or remark or any(layout.cites[first:end])),
            "asks": questions(first, end) > 0
            or layout.post.lacks_word_in("pleas", layout.text(first, end)),
        }
