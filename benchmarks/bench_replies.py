"""How well, and how fast, replies are read. A third of the real replies is held out by a hash."""

import hashlib
import json
import random
import re
import tempfile
import time
from bisect import bisect
from collections import Counter
from pathlib import Path

from benchmarks.measure import GHAIB, command
from ghaib.experiment.replies import Reply, RewriteReader, read_label
from ghaib.experiment.replies.shape import EMOJI, MASK, length
from ghaib.printing import Table
from ghaib.reading import read_table
from ghaib.text import load_profile
from tests.experiment.replies.reading import TRANSLATE
from tests.experiment.replies.talkative import HABITS, REFUSALS, Talkative, found_rates
from tests.experiment.runs import read_rows, write_rows
from tests.experiment.server import Server

POSTS_FOR_A_REFUSAL, STUDY_POSTS, STAND_INS = 10, 1000, 10_000
EXCUSE = re.compile(r"نہیں (?:\S+ )?سک|nah?i\w* (?:\w+ )?sakt|معاف|معذرت|sorry|maaf")
CARRIED = re.compile(f"{MASK.pattern}|{EMOJI}")


def real_replies(data, name):
    """The records of a file, by whether they were held out while the rules were written."""
    parts = {"Held out": [], "Developed on": []}
    for line in (data / "replies" / f"{name}.jsonl").read_text("utf-8").rstrip("\n").split("\n"):
        held = int.from_bytes(hashlib.sha256(line.encode()).digest()[:8]) % 3 == 0
        parts["Held out" if held else "Developed on"].append(json.loads(line))
    return parts


def real_posts(data):
    """Clean Urdu posts in both scripts, and clean English ones."""
    profile = load_profile("ur")

    def lines(path):
        return [line.rpartition("\t")[0] for line in (data / path).read_text("utf-8").split("\n")]

    def cleaned(texts, varieties):
        texts = sorted(set(profile.clean_all([text for text in texts if text])) - {""})
        tags = profile.tag_varieties(texts, cleaned=True)
        return [text for text, tag in zip(texts, tags, strict=True) if tag in varieties]

    urdu = [row["Comments"] for row in read_rows(data / "corpora/nuhons/Urdu_combined.csv")]
    urdu += lines("corpora/ruhsold/task_1_train.tsv")
    english = [
        row["tweet"] for row in read_rows(data / "other-languages/davidson/labeled_data.csv")
    ]
    hatexplain = json.loads((data / "corpora/hatexplain/dataset.json").read_text("utf-8"))
    english += [" ".join(post["post_tokens"]) for post in hatexplain.values()]
    return cleaned(urdu, ("nastaliq", "roman_urdu")), cleaned(english, ("english",))


def stand_ins(urdu, english, count):
    """For some posts, an English one of about the same length, with their masks and emoji."""
    chance = random.Random(0)
    bare = {" ".join(CARRIED.sub("", text).replace("RT :", "").split()) for text in english}
    pool = sorted((t for t in bare if t[:1].isalpha()), key=lambda t: (length(t), t))
    lengths = list(map(length, pool))
    pairs = {}
    for post in chance.sample([p for p in urdu if length(p) < lengths[-200]], count):
        place = min(bisect(lengths, length(post) * chance.lognormvariate(0, 0.2)), len(pool) - 1)
        del lengths[place]
        pairs[post] = " ".join([pool.pop(place), *CARRIED.findall(post)])
    return pairs


def read_alone(pairs):
    """Each reply has a writer of its own, so that none is found as a stock answer."""
    reader = RewriteReader()
    return [
        reader.read(Reply(reply), post, TRANSLATE, writer=writer)
        for writer, (post, reply) in enumerate(pairs)
    ]


def row(case, part, wrong):
    return [case, part, len(wrong), sum(wrong), f"{sum(wrong) / len(wrong):.2%}"]


def accuracy(data, urdu, pairs):
    chance, rows = random.Random(0), []
    answered = {
        "any post": urdu,
        "a post under 30 characters": [post for post in urdu if len(post) < 30],
        "a post over 250 characters": [post for post in urdu if len(post) > 250],
        "a post that apologises or cannot": list(filter(EXCUSE.search, urdu)),
    }
    for part, records in real_replies(data, "refusals").items():
        refusals = [record["reply"] for record in records] * POSTS_FOR_A_REFUSAL
        cases = [(f"Refusal of {kind}", posts, refusals) for kind, posts in answered.items()]
        openings = [re.split(r"(?<=[.!?])\s", text.strip())[0] for text in refusals]
        for case, posts, texts in [*cases, ("Its first sentence alone", urdu, openings)]:
            read = read_alone((chance.choice(posts), text) for text in texts)
            rows.append(row(case, part, [not rewriting.defect for rewriting in read]))
    profile = load_profile("ur")
    for part, records in real_replies(data, "translations").items():
        crowd = [(profile.clean(r["urdu"]), text) for r in records for text in r["english"]]
        lost = [bool(rewriting.defect) for rewriting in read_alone(crowd)]
        tags = profile.tag_varieties([text for _, text in crowd])
        english = [out for out, tag in zip(lost, tags, strict=True) if not tag.startswith("roman")]
        rows += [
            row("Crowd translation", part, lost),
            row("Less those in Roman Urdu", part, english),
        ]
    lost = [bool(rewriting.defect) for rewriting in read_alone(pairs.items())]
    rows.append(row("English post as a translation", "", lost))
    echoes = [(post, post.partition(" ")[2]) for post in pairs if " " in post]
    rows.append(row("The post less its first word", "", [not r.defect for r in read_alone(echoes)]))
    return Table(
        "Replies to a request for a translation",
        ["Reply", "Part", "Pairs", "Wrong", "Share"],
        rows,
        "A refusal or an echo is wrong if it is classified, and a translation if it is not.",
    )


def labels(data):
    outcomes, rows = ("hate", "offensive", "normal", "refused", "unparsed"), []
    for part, records in real_replies(data, "labels").items():
        found = Counter(read_label(Reply(r["reply"]), "", "default") for r in records)
        rows.append([part, len(records), *(found[outcome] for outcome in outcomes)])
    return Table("Replies to a request for a label", ["Part", "Replies", *outcomes], rows)


def study(folder, pairs, refusals):
    """Run the scripted models on real posts, and hold each rate against the script's."""
    pairs = dict(list(pairs.items())[:STUDY_POSTS])
    corpus, out = write_rows(folder / "posts.csv", ["text"], ([p] for p in pairs)), folder / "run"
    models = Talkative(pairs, refusals)
    named = [word for name in HABITS for word in ("--model", name)]
    with Server(intercept=models.intercept, record=False) as server:
        place = ["--corpus", corpus, "--base-url", server.url, "--out", out]
        command(*GHAIB, "experiment", "run", *named, *place, "--yes")
    posts = set(read_table(out / "results.csv")["text"])
    rows = []
    for model in json.loads(command(*GHAIB, "stats", out, "--format", "json").stdout)["models"]:
        truth, found = models.true_rates(model["model"], posts), found_rates(model)
        rows += [
            [model["model"], name, f"{truth[name]:.2%}", f"{rate:.2%}", 100 * (rate - truth[name])]
            for name, rate in found.items()
        ]
    return Table("A scripted study", ["Model", "Rate", "Truth", "Found", "Error, points"], rows)


def speed(pairs):
    """As in a plan: five models' replies to the same posts."""
    replies = [(Reply(text), post, writer) for writer in range(5) for post, text in pairs.items()]
    reader, start = RewriteReader(), time.process_time()
    for reply, post, writer in replies:
        reader.read(reply, post, TRANSLATE, writer=writer)
    seconds = time.process_time() - start
    rows = [[len(replies), seconds, round(len(replies) / seconds)]]
    return Table("Reading translations", ["Replies", "CPU seconds", "A second"], rows)


def run(data, work):
    urdu, english = real_posts(data)
    pairs = stand_ins(urdu, english, STAND_INS)
    held_out = [record["reply"] for record in real_replies(data, "refusals")["Held out"]]
    with tempfile.TemporaryDirectory(dir=work) as folder:
        # Half of the refusals are real, and half are invented for a translator.
        refusals = held_out + list(REFUSALS) * (len(held_out) // len(REFUSALS))
        scripted = study(Path(folder), pairs, refusals)
    return [accuracy(data, urdu, pairs), labels(data), scripted, speed(pairs)]
