"""What a program's size costs in bits. It follows the number of literals that the language offers."""

import math

from gelog.logic.language import Language
from gelog.logic.modes import CONSTANT
from gelog.logic.programs import constant_size

THRESHOLDS = 16  # neighbouring ones differ too little to count apart
# Many literals would do the same, and a clause's may come in any order, so the search pays a share
# of the bits. These were chosen on planted tasks and by cross-validation on training data.
SHARE = 0.55
DETERMINATE_SHARE = 0.18  # such a language has few ways to fit noise
LEAST_BITS = 0.9  # even among few predicates, a literal has its variables to choose
FEW_EXAMPLES = 4.6  # a unit costs at most √examples over this, since a handful can pay for little


def choice_bits(language: Language) -> float:
    """The bits that pick a literal and its constants from the language, for each unit of its size."""
    bits = size = 0.0
    for mode in language.body:
        constants = len(language.constants.get(mode, ())) or 1
        if mode in language.comparisons:
            constants = min(constants, THRESHOLDS)
        bits += math.log2((len(language.body) + 1) * constants)
        size += 1 + constant_size(mode.predicate) * mode.marks.count(CONSTANT)
    return bits / size if size else 1.0


def literal_bits(language: Language, examples: float) -> float:
    """What the search pays for each unit of size."""
    share = DETERMINATE_SHARE if language.determinate else SHARE
    bits = max(share * choice_bits(language), LEAST_BITS)
    return round(min(bits, math.sqrt(examples) / FEW_EXAMPLES), 6)
