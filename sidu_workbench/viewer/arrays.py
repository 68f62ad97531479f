"""Pack long arrays as base64 of their bytes, which travels far quicker than a JSON list."""

from base64 import b64encode

from sidu_core.text.ranges import Floats, Ranges


def as_integers(values: Ranges) -> str:
    return b64encode(values.astype("<i4").tobytes()).decode()


def as_floats(values: Floats) -> str:
    return b64encode(values.astype("<f4").tobytes()).decode()
