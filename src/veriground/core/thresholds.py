"""The overlaps (intersection over union) at which two boxes count as one, for each purpose."""

NEAR_COPY = 0.92
"""Two proposals are one candidate."""
SAME_BOX = 0.75
"""One candidate stands for the other: it backs its noun, and only one of them is counted."""
SAME_PROPOSAL = 0.7
"""Of two windows of a heat map one is kept, and a thing cannot be related to the other."""
GARMENT_TAKEN = 0.65
"""A guessed garment is left out, as a detector has a box there."""
SAME_MATCH = 0.6
"""Two boxes are not two matches, nor rivals for a position."""
SAME_INSTANCE = 0.55
"""Two boxes of one noun show the same thing. So does a candidate and a caller's loose box."""
SAME_DETECTION = 0.4
"""Non-maximum suppression of a scorer that has no learnt one."""
BOX_VOTE = 0.25
"""A candidate has a say in where a chosen box's edges lie."""

OVERLAP_PENALTY = 30.0
"""What a logit loses for each unit of overlap by which a box falls short of one of the above."""
