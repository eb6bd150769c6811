import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ghaib.corpora.matching.arrays import components

COUNT = 40
position = st.integers(0, COUNT - 1)


@given(st.lists(st.tuples(position, position), max_size=60))
def test_components_are_scipys(links):
    a, b = np.array(links, np.intp).reshape(-1, 2).T
    graph = coo_array((np.ones(len(a)), (a, b)), shape=(COUNT, COUNT))
    labels = connected_components(graph, directed=False)[1].tolist()
    assert components(a, b, COUNT).tolist() == [labels.index(label) for label in labels]
