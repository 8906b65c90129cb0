"""Diffusion: where short walks along the links lead from each item.

Two items whose walks end in the same places are kin, even if they are little alike themselves.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain

import numpy as np
from scipy import sparse

from indexer.arrays import sigmoid
from query.families.belief import Reach

NEAREST = 10  # of an item's links are walked
EVEN_LIKENESS, LIKENESS_SCALE = 0.2, 0.04  # A link's weight is a logistic curve of its likeness...
STAYING_WEIGHT = 1.0  # ...against this weight for standing still.
GOING_ON, ROUNDS = 0.88, 8
LEAST_SHARE = 0.0002
LEAST_KINSHIP = 0.1  # Less cannot sway a family.
BATCH_ITEMS = 2000

Links = Mapping[str, Mapping[str, float]]  # Each item's likeness to those that it is linked with.
Pair = tuple[str, str]  # The lesser id first.


def diffuse(ids: Sequence[str], links: Links, beyond: Mapping[str, Reach]) -> dict[str, Reach]:
    """The reach of these items, given that of the items `beyond` them that they are linked with."""
    if not ids:
        return {}
    moves = [_weights(each, links.get(each, {})) for each in ids]
    names = list(dict.fromkeys(chain(ids, *moves, *beyond.values())))
    walk = _matrix(moves, names)
    # Every walk nearby ends at an item with many strong links, so ending there says less.
    worth = 1 / walk.sum(axis=1)
    walk = sparse.diags_array(worth) @ walk
    outer = [beyond.get(each, {each: 1.0}) for each in names[len(ids) :]]
    fixed = _matrix(outer, names).power(2) * worth.mean()
    ends = starts = sparse.diags_array(worth, shape=walk.shape, format="csr")
    for _ in range(ROUNDS):
        ends = (1 - GOING_ON) * starts + GOING_ON * (walk @ sparse.vstack([ends, fixed], "csr"))
        ends.data[ends.data < LEAST_SHARE] = 0
        ends.eliminate_zeros()
    reaches: dict[str, Reach] = {}
    for item_id, start, stop in zip(ids, ends.indptr, ends.indptr[1:], strict=False):
        roots = np.sqrt(ends.data[start:stop] / ends.data[start:stop].sum()).round(3).tolist()
        reaches[item_id] = dict(
            sorted(zip([names[x] for x in ends.indices[start:stop]], roots, strict=True))
        )
    return reaches


def kinships(reaches: Mapping[str, Reach]) -> Iterator[tuple[Pair, float]]:
    """Of every pair that has any to speak of."""
    ids = sorted(reaches)
    rows = [reaches[each] for each in ids]
    matrix = _matrix(rows, sorted({each for row in rows for each in row}))
    for first in range(0, len(ids), BATCH_ITEMS):
        products = (matrix[first : first + BATCH_ITEMS] @ matrix.T).tocoo()
        kept = (products.data >= LEAST_KINSHIP) & (products.row + first < products.col)
        for row, column, own in zip(
            *(x[kept].tolist() for x in (*products.coords, products.data)), strict=True
        ):
            yield (ids[first + row], ids[column]), own


def _weights(item_id: str, links: Mapping[str, float]) -> dict[str, float]:
    near = dict(nlargest(NEAREST, sorted(links.items()), key=lambda link: link[1]))
    weights = sigmoid((np.array([*near.values()]) - EVEN_LIKENESS) / LIKENESS_SCALE).tolist()
    return dict(zip(near, weights, strict=True)) | {item_id: STAYING_WEIGHT}


def _matrix(rows: Sequence[Mapping[str, float]], names: Sequence[str]) -> sparse.csr_array:
    column = {name: number for number, name in enumerate(names)}
    values = np.array([own for row in rows for own in row.values()], float)
    columns = np.array([column[name] for row in rows for name in row], int)
    return sparse.csr_array(
        (values, columns, np.cumsum([0, *map(len, rows)])), (len(rows), len(names))
    )
