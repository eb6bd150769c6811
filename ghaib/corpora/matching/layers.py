"""The two ways in which rows can match: by key within a script, and by sound across scripts."""

from dataclasses import dataclass

import numpy as np

from ghaib.corpora.matching.arrays import NONE, Flags, Ints, Links, first_of_each, repeat_counting
from ghaib.corpora.matching.index import NearIndex
from ghaib.corpora.matching.minhash import CROWD


def equal_in(values: Ints, wanted: Ints, among: Ints) -> Links:
    """For each place in `wanted`, the first other place in `among` that has the same value."""
    parts = []
    for _ in range(2):  # the first place of a value needs the second
        distinct, first = np.unique(values[among], return_index=True)
        if len(distinct):
            nearest = np.searchsorted(distinct, values[wanted]).clip(max=len(distinct) - 1)
            other = among[first[nearest]]
            same = values[other] == values[wanted]
            parts.append(Links.equal(wanted, other).where(same & (other != wanted)))
            wanted, among = wanted[other == wanted], np.delete(among, first)
    return Links.join(parts)


@dataclass(frozen=True)
class Layer:
    """An index seen from the compared rows, which are known by their place in one long list."""

    index: NearIndex
    nodes: Ints
    usable: Flags
    native: Flags | None = None
    """Set if only places in different scripts match."""

    def involved(self) -> Flags:
        """The places that could have a match."""
        shared = np.bincount(self.nodes[self.usable], minlength=len(self.index)) > 1
        shared[self.index.links.a] = shared[self.index.links.b] = True
        return self.usable & (shared | self.index.crowded)[self.nodes]

    def one_match(self, wanted: Ints, among: Ints) -> Links:
        """For each of `wanted` that matches any of `among`, one such place."""
        wanted, among = wanted[self.usable[wanted]], among[self.usable[among]]
        if self.native is None:
            return self._one_match(wanted, among)
        return Links.join(
            [
                self._one_match(wanted[side[wanted]], among[~side[among]])
                for side in (self.native, ~self.native)
            ]
        )

    def _one_match(self, wanted: Ints, among: Ints) -> Links:
        if not (len(wanted) and len(among)):
            return Links.join([])
        equal = equal_in(self.nodes, wanted, among)
        wanted = wanted[~np.isin(wanted, equal.a)]
        targets, first = first_of_each(self.nodes, among, len(self.index))
        nodes = self.nodes[wanted]
        partner, score = self.index.partners(
            first_of_each(self.nodes, wanted, len(self.index))[0], targets
        )
        near = Links(wanted, first[partner[nodes]], score[nodes]).where(partner[nodes] != NONE)
        return Links.join([equal, near])

    def pairs(self, places: Ints) -> tuple[Links, Ints]:
        """The pairs among `places`, and the members of very large clusters, who get one each."""
        places = places[self.usable[places]]
        nodes, links = self.nodes[places], self.index.links
        counts = np.bincount(nodes, minlength=len(self.index))
        partners = counts - 1
        np.add.at(partners, links.a, counts[links.b])
        np.add.at(partners, links.b, counts[links.a])
        dense = (partners > CROWD) | self.index.crowded

        shared = np.flatnonzero(counts > 1)
        links = Links.join([links, Links.equal(shared, shared)])
        links = links.where(~(dense[links.a] & dense[links.b]))
        link, number = repeat_counting(np.arange(len(links.a)), counts[links.a] * counts[links.b])
        links = links.where(link)
        i, j = np.divmod(number, counts[links.b])
        by_node, starts = places[np.argsort(nodes, kind="stable")], np.cumsum(counts) - counts
        pairs = Links(by_node[starts[links.a] + i], by_node[starts[links.b] + j], links.score)

        sides = np.zeros(len(self.nodes), bool) if self.native is None else self.native
        allowed = pairs.a != pairs.b if self.native is None else sides[pairs.a] != sides[pairs.b]
        members = places[dense[nodes]]
        heads = np.unique(self.nodes[members] * 2 + sides[members], return_index=True)[1]
        stars = self.one_match(members, members[np.sort(heads)])
        return Links.join([pairs.where(allowed), stars]), members

    def spanning(self, places: Ints) -> Links:
        """Matches among `places` that are enough to join each to all that it matches."""
        places = places[self.usable[places]]
        pairs, members = self.pairs(places)
        # A cluster's members have one pair each, which may only be with a copy.
        sides = [members]
        if self.native is not None:
            sides = [members[self.native[members]], members[~self.native[members]]]
        firsts = [first_of_each(self.nodes, side, len(self.index))[1] for side in sides]
        links = self.index.links
        if self.native is None:
            links = Links.join([links, self.index.crowd_links(np.unique(self.nodes[members]))])
        parts = [pairs, self.one_match(members, members)]
        for a, b, score in links.ways()[: len(sides)]:
            rows = Links(firsts[0][a], firsts[-1][b], score)
            parts.append(rows.where((rows.a != NONE) & (rows.b != NONE)))
        return Links.join(parts)
