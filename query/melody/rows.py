"""A dataclass of parallel arrays, whose rows can be chosen and joined."""

from typing import Self

import numpy as np
from numpy.typing import NDArray


class Rows:
    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: NDArray[np.intp] | slice) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*(np.concatenate(pair) for pair in columns))
