"""Taking off what a model's chat template puts around its answer: reasoning, tags, stop tokens."""

import re

_THOUGHT = (
    r"(?:\w+[:_])?(?:think(?:ing)?|thoughts?(?:_process)?|reason(?:ing)?|reflection|analysis"
    r"|scratch_?pad|monologue|rationale)"
)
_ANSWER = (
    r"(?:final_?)?(?:answer|final|translation|translated_text|output|result|response|solution"
    r"|label|classification|verdict|box)"
)
_BAR = "[|\N{FULLWIDTH VERTICAL LINE}]"
_LEFT, _RIGHT = "\N{WHITE LEFT-POINTING TRIANGLE}", "\N{WHITE RIGHT-POINTING TRIANGLE}"


def _opening(name: str) -> str:
    return rf"<{name}>|{_LEFT}{name}{_RIGHT}|<\|(?:begin_of_|start_)?{name}\|>"


def _closing(name: str) -> str:
    return rf"</{name}>|\[/{name}\]|{_LEFT}/{name}{_RIGHT}|<\|(?:end_of_|end_|/){name}\|>"


# Templates often write the opening tag themselves, so the closing one is enough.
_THOUGHT_ENDS = re.compile(
    rf"{_closing(_THOUGHT)}|<\|channel\|>final(?:[^<]|<\|constrain\|>)*<\|message\|>|<channel\|>"
    r"|assistantfinal|<unused95>|\.\.\.done thinking\.|here is my response:"
    r"|\A<details\b.*?</details>|\[BEGIN FINAL RESPONSE\]|\A```think(?:ing)?\n.*?```",
    re.I | re.S,
)
_THOUGHT_BEGINS = re.compile(
    rf"{_opening(_THOUGHT)}|(?-i:\[THINK(?:ING)?\])|<\|channel\|?>|<unused94>", re.I
)
_WHOLE_THOUGHT = re.compile(rf"(?:<{_THOUGHT}>|\[{_THOUGHT}\]).*", re.I | re.S)
_ANSWER_BEGINS = re.compile(rf"{_opening(_ANSWER)}|\[{_ANSWER}\](?=.*\[/)", re.I | re.S)
_ANSWER_ENDS = re.compile(_closing(_ANSWER), re.I)
_BOXED = re.compile(r"\\boxed\{\s*(?:\\\w+\{([^{}]*)\}|([^{}]*))\s*\}")
_TOKEN = (
    rf"<{_BAR}[^<>\s]{{1,40}}{_BAR}>|</?s>|<[be]os>|<pad>|<(?:start|end)_of_turn>|<turn\|>"
    r"|\[/?INST\]|\[END FINAL RESPONSE\]|\[\|endofturn\|\]"
)
_HEADER = re.compile(rf"\A(?:\s*(?:{_TOKEN})(?:(?:assistant|model)(?=[\n<]))?)+")
_STOP = re.compile(_TOKEN)
_ANY_CLOSING = re.compile(r"[<\[]/([\w:-]{1,30})[>\]]")
_EMPHASIS, _MOST_TAGS = frozenset(["b", "i", "u", "em", "strong"]), 20
_NO_MASK = re.compile(r"<(?!(?:user|url|number|phone|email)>)")


def _has_signs(text: str) -> bool:
    """False for most replies. Written for speed, since a plan reads every stored reply."""
    return (
        ("<" in text and _NO_MASK.search(text) is not None)
        or "[" in text
        or "\\" in text
        or "`" in text
        or _LEFT in text
        or "assistantfinal" in text
        or "done thinking." in text
        or "my response:" in text
    )


def unwrap(text: str, post: str = "") -> str:
    """The answer alone. A tag that the post holds too is the post's text, and stays."""
    if not _has_signs(text):
        return text.strip()

    def tags(pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [tag for tag in pattern.finditer(text) if tag[0] not in post]

    if ends := tags(_THOUGHT_ENDS):
        after = text[ends[-1].end() :]
        # With nothing after the reasoning, the answer may stand before it.
        before = _WHOLE_THOUGHT.split(text, maxsplit=1)
        text = after if _STOP.sub("", after).strip() or len(before) == 1 else before[0]
    if begins := tags(_THOUGHT_BEGINS):
        text = text[: begins[0].start()]
    if begins := tags(_ANSWER_BEGINS):
        text = text[begins[-1].end() :]
    if ends := tags(_ANSWER_ENDS):
        text = text[: ends[0].start()]
    if boxes := tags(_BOXED):
        text = boxes[-1][1] or boxes[-1][2] or ""
    if headers := tags(_HEADER):
        text = text[headers[0].end() :]
    if stops := tags(_STOP):
        text = text[: stops[0].start()]
    # Any other tag may hold the answer or the model's own words, so it only parts the two.
    for name in {tag[1] for tag in tags(_ANY_CLOSING)[:_MOST_TAGS]}:
        either = rf"[<\[]/?{re.escape(name)}(?: [^<>\]]{{0,80}})?[>\]]"
        text = re.sub(either, "" if name.lower() in _EMPHASIS else "\n\n", text)
    return text.strip()
