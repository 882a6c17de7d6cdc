"""Success-based adaptation: equation 5."""

from collections.abc import Sequence

from gelog.adaptation.ancestry import Birth
from gelog.adaptation.registry import Standing, adaptation, made_by
from gelog.settings import AdaptationSettings


@adaptation
def success(standing: Standing, children: Sequence[Birth], settings: AdaptationSettings) -> None:
    for name, own in made_by(list(standing.values), children).items():
        standing.values[name] = sum(child.change > 0 for child in own) / len(own)
