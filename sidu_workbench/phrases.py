"""Put amounts, times and settings into words."""

from collections.abc import Mapping

from sidu_core.explanation import OptionValue, Prediction


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    """Rounded as coarsely as an estimate deserves."""
    if seconds < 90:
        return f"{max(1, round(seconds)) if seconds < 15 else 5 * round(seconds / 5)} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86_400:.0f} days"


def long_wait(seconds: float) -> str:
    """Empty where the wait would be over before its estimate is read."""
    return f"about {duration(seconds)} in all" if seconds >= 10 else ""


def percent(probability: float) -> str:
    """Never quite 0 or 100, which would claim certainty."""
    if probability > 0.999:
        return ">99.9%"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def assignments(options: Mapping[str, OptionValue], equals: str = " = ") -> list[str]:
    return [f"{name}{equals}{'all' if x is None else x}" for name, x in options.items()]


def how_read(prediction: Prediction) -> str:
    options = assignments(prediction.reading_options)
    return ", ".join([prediction.reading, *options, f"{prediction.pooling} pooling"])
