"""Settings on their way to the core."""

import json
import math
from collections.abc import Mapping

import numpy as np

from ._errors import show


def to_json(settings: Mapping[str, object]) -> str:
    """What JSON cannot hold, such as NaN, goes as its `repr`, for the core to refuse by name."""

    def plain(value: object) -> object:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float):
            fits = math.isfinite(value)
        elif isinstance(value, int):
            fits = value.bit_length() <= 64
        else:
            fits = value is None or isinstance(value, str)
        return value if fits else show(value)

    return json.dumps({name: plain(value) for name, value in settings.items()})
