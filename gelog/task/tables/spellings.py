"""When two spellings are one value. Case has a meaning in codes: `AaBb` is not `aabb`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

SLIP = 0.25  # a spelling seen once, or at most this common beside the usual one, is a slip
_DOUBLED = re.compile(r"(?:(\w)\1)+")


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold().removesuffix(".")


def is_word(text: str) -> bool:
    """Whether it is more than a code of one or two letters, or of pairs as in a genotype."""
    word = folded(text)
    return word == "no" or (len(word) > 2 and not _DOUBLED.fullmatch(word))


def slips(counts: Counter[str]) -> dict[str, str]:
    """The rare spellings that are plainly the same word as a common one, each with that one."""
    found: dict[str, str] = {}
    for usual, *others in _alike(text for text, _ in counts.most_common()):
        if is_word(usual) and all(map(_has_usual_case, [usual, *others])):
            most = min(max(1, SLIP * counts[usual]), counts[usual] - 1)
            found |= {text: usual for text in others if counts[text] <= most}
    return found


def by_lower_case(values: Iterable[str]) -> dict[str, str]:
    """The values that new data may write in another case: words that training spelt one way."""
    alone = (group[0] for group in _alike(values) if len(group) == 1)
    return {value.lower(): value for value in alone if is_word(value) and _has_case(value)}


def twins(values: Iterable[str]) -> list[str]:
    """Some values that differ only by case, if there are any."""
    return next((group for group in _alike(values) if len(group) > 1), [])


def _alike(values: Iterable[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for value in values:
        groups.setdefault(folded(value), []).append(value)
    return list(groups.values())


def _has_case(text: str) -> bool:
    return text.lower() != text.upper()


def _has_usual_case(text: str) -> bool:
    """Whether each word is like `word`, `Word` or `WORD`."""
    words = re.findall(r"[^\W\d_]+", text)
    return all(word in (word.lower(), word.capitalize(), word.upper()) for word in words)
