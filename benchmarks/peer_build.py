"""The script that a researcher would write for the same build, on pandas, rensa and rapidfuzz.

It goes through the same steps as ghaib, each in its simplest form, and writes no card.

    python peer_build.py SOURCES.toml ENGLISH_WORDS.txt RAW OUT
"""

import csv
import hashlib
import html
import json
import re
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import fuzz
from rensa import RMinHash, RMinHashLSH
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

LOOK_ALIKES = str.maketrans("\u064a\u0649\u0643\u0647", "\u06cc\u06cc\u06a9\u06c1", "\u0640")
SPILLED = re.compile(r",(?:abusive/|\d{15,}|\d{4}-\d\d-\d\d ).*", re.DOTALL)
PERSONAL = re.compile(
    r"(?P<url>(?:https?://|www\.)\S+)|(?P<email>\b[\w.]+@\w+\.\S+)|(?P<user>@\w+)"
    r"|(?P<cnic>\b\d{5}-\d{7}-\d\b)|(?P<phone>\+?\d[\d -]{9,}\d)"
)
SOUNDS = str.maketrans("بپتٹطثسشصجچخکقدڈذزژضظرڑغگفلمنںqx", "bptttssssjckkkddzzzzzrrggflmnnkk")
SPLITS = {"test": 0, "validation": 1, "train": 2}


def read(folder, source, part):
    place = source | part
    path = folder / place["file"]
    if path.suffix == ".xlsx":
        return pd.read_excel(path, place.get("sheet", 0), dtype=str, engine="calamine")
    if path.suffix == ".zip":
        return pd.read_csv(zipfile.ZipFile(path).open(place["member"]), dtype=str)
    if path.suffix == ".tsv":
        return pd.read_csv(path, sep="\t", header=None, dtype=str, quoting=csv.QUOTE_NONE)
    if path.suffix == ".json":
        posts = json.loads(path.read_text("utf-8")).values()
        votes = ([vote["label"] for vote in post["annotators"]] for post in posts)
        texts = [" ".join(post["post_tokens"]) for post in posts]
        return pd.DataFrame({"text": texts, "label": [max(v, key=v.count) for v in votes]})
    return pd.read_csv(path, dtype=str)


def clean(post):
    post = html.unescape(SPILLED.sub("", post)).translate(LOOK_ALIKES)
    return " ".join(PERSONAL.sub(lambda found: f"<{found.lastgroup}>", post).split())


def labelled(table, source, label, meanings):
    texts = table[source.get("text", "text")].fillna("").str.normalize("NFKC").map(clean)
    return pd.DataFrame({"text": texts, "label": table[label].str.strip().map(meanings)})


def load(name, source, folder):
    parts = []
    for split, part in source.get("splits", {"": {}}).items():
        part = {"file": part} if isinstance(part, str) else part
        table = read(folder, source, part)
        if "answers" in part:
            table = table.merge(read(folder, source, part["answers"]), on="id")
        table = labelled(table, source, source.get("label", "label"), source["labels"])
        parts.append(table.assign(source=name, split=split))
    posts = pd.concat(parts, ignore_index=True)
    if refine := source.get("refine"):
        places = [{"file": t} if isinstance(t, str) else t for t in refine["tables"]]
        second = pd.concat(read(folder, source, place) for place in places)
        second = labelled(second, source, refine["label"], refine["labels"])
        finer = posts.text.map(second.drop_duplicates("text").set_index("text").label)
        posts.loc[(posts.label == "harmful") & finer.isin(["hate", "offensive"]), "label"] = finer
    meanings = set(source["labels"].values())
    pooled = not source.get("control") and meanings != {"unknown"}
    return posts.assign(pooled=pooled, both_ways="normal" in meanings)


def variety(post, english):
    latin = re.findall("[a-z]+", post.lower())
    share = sum(word in english for word in latin) / max(len(latin), 1)
    if len(post.split()) > 2 * len(latin):
        return "nastaliq_english" if share and len(latin) > 1 else "nastaliq"
    return "english" if share > 0.8 else "roman_urdu_english" if share > 0.5 else "roman_urdu"


def sound_key(post):
    sounds = re.sub(r"<\w+>|[^bcdfgjklmnprstz]", "", post.lower().translate(SOUNDS))
    return re.sub(r"(.)\1+", r"\1", sounds)


def pairs_of(strings, shortest, threshold):
    """Rows with equal strings, and rows with near ones."""
    first = strings.index.to_series().groupby(strings).transform("first")
    equal = list(zip(first[first != first.index], first.index[first != first.index], strict=True))
    strings = strings[strings.str.len() >= shortest].drop_duplicates()
    rows, values = strings.index.tolist(), strings.tolist()
    grams = ([value[i : i + 5] for i in range(len(value) - 4)] for value in values)
    sketches = RMinHash.from_token_sets(grams, 64, 0)
    index = RMinHashLSH(0.3, 64, 32)
    index.insert_many(sketches)
    near = [
        (rows[a], rows[b])
        for a, found in enumerate(index.query_all(sketches))
        for b in found
        if a < b and fuzz.ratio(values[a], values[b], score_cutoff=threshold)
    ]
    return np.array(equal + near).reshape(-1, 2)


def near_copies(posts, pairs, alike):
    """Of two kept posts that match and are alike in these columns, the later one."""
    a, b = (posts[alike].reindex(side).reset_index(drop=True) for side in pairs.T)
    return np.unique(pairs[(a == b).all(axis=1).to_numpy(), 1])


def deduplicate(posts, pairs):
    """The reason for each row that goes."""
    reason = pd.Series(None, posts.index, object)
    copies = ["source", "key"]
    votes = posts.groupby([*copies, "label"]).text.transform("size")
    most = votes == votes.groupby([posts.source, posts.key]).transform("max")
    reason[~most] = "outvoted"
    tied = posts[most].groupby(copies).label.transform("nunique") > 1
    reason[tied.index[tied]] = "label_tie"
    reason[posts.label.isna()] = "unknown_label"
    reason[posts.text == ""] = "empty"
    left = posts[reason.isna()].sort_values("split", key=lambda s: s.map(SPLITS), kind="stable")
    reason[left.index[left.duplicated(copies)]] = "copy"
    reason[near_copies(posts[reason.isna()], pairs, ["source", "label"])] = "near"
    return reason


def divide(posts, links):
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(posts), len(posts)))
    component = connected_components(graph, directed=False)[1]
    group = posts.text_sha256.str[:16].groupby(component).transform("first")
    draw = group.map(lambda digits: int(digits, 16) / 16**16)
    own = posts.split.map(SPLITS).groupby(component).transform("min")
    test = (own == 0) | (own.isna() & (draw >= 0.85))
    validation = (own == 1) | (draw < 0.1)
    return group, np.select([test, validation], ["test", "validation"], "train")


def combine(kept, pairs):
    pooled = kept[kept.pooled]
    order = {"hate": 0, "offensive": 1, "harmful": 2, "normal": 3, "unknown": 4}
    pooled = pooled.sort_values("label", key=lambda label: label.map(order), kind="stable")
    members = {}
    for key, post in zip(pooled.key.tolist(), pooled.id.tolist(), strict=True):
        members.setdefault(key, []).append(post)
    combined = pooled.drop_duplicates("key")
    combined = combined.drop(near_copies(combined, pairs, ["label"]))
    return combined.assign(members=combined.key.map(members.get), split=combined.group_split)


def main(registry, words, raw, out):
    sources = tomllib.loads(Path(registry).read_text("utf-8"))
    english = set(Path(words).read_text("utf-8").split())
    tables = [load(name, source, Path(raw, name)) for name, source in sources.items()]
    posts = pd.concat(tables, ignore_index=True)
    posts["key"] = posts.text.map(lambda post: re.sub(r"<\w+>|[\W_]", "", post.casefold()) or post)
    posts["variety"] = posts.text.map(lambda post: variety(post, english))
    posts["text_sha256"] = posts.text.map(lambda post: hashlib.sha256(post.encode()).hexdigest())
    posts["id"] = posts.source + "-" + posts.text_sha256.str[:16]

    pairs = pairs_of(posts.key, 20, 90)
    sounds = posts.text.map(sound_key)
    across = pairs_of(sounds[sounds.str.len() >= 12], 12, 85)
    nastaliq = posts.variety.str.startswith("nastaliq").to_numpy()
    links = np.vstack([pairs, across[nastaliq[across[:, 0]] != nastaliq[across[:, 1]]]])
    posts["reason"] = deduplicate(posts, pairs)
    posts["group"], posts["group_split"] = divide(posts, links)
    kept = posts[posts.reason.isna()]
    combined = combine(kept, pairs)

    sides = [posts.loc[side, ["id", "source", "split"]].reset_index(drop=True) for side in links.T]
    overlap = sides[0].add_suffix("_a").join(sides[1].add_suffix("_b"))
    files = {
        "overlap": overlap,
        "removed": posts[posts.reason.notna()],
        "groups": posts[["id", "source", "group", "group_split"]],
    }
    configs = dict(list(kept.groupby("source"))) | {
        "combined": combined,
        "benchmark": combined[combined.both_ways],
        "code_switched": combined[combined.variety == "nastaliq_english"],
    }
    for name, table in configs.items():
        files |= {f"{name}-{split}": part for split, part in table.groupby("split")}
    Path(out).mkdir(exist_ok=True)
    checksums = {}
    for name, table in files.items():
        path = Path(out, f"{name}.parquet")
        table.drop(columns="key", errors="ignore").to_parquet(path, compression="zstd", index=False)
        checksums[name] = hashlib.sha256(path.read_bytes()).hexdigest()
    counts = {
        "labels": {name: table.label.value_counts().to_dict() for name, table in configs.items()},
        "removed": pd.crosstab(posts.source, posts.reason).to_dict(),
        "overlap": pd.crosstab(overlap.source_a, overlap.source_b).to_dict(),
    }
    Path(out, "manifest.json").write_text(json.dumps(counts | {"files": checksums}), "utf-8")
    print(len(kept), len(configs["benchmark"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
