"""The names of common types."""

import os
from typing import SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

Key: TypeAlias = str | int
KeyLike: TypeAlias = str | SupportsIndex
StrPath: TypeAlias = str | os.PathLike[str]
Floats: TypeAlias = NDArray[np.float32]
