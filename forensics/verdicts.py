"""The words that a verdict can be, besides a label; and the two splice labels."""

UNKNOWN = "unknown"
INCONCLUSIVE = "inconclusive"
NOTHING_FOUND = "nothing_found"
SPLICED = "spliced"
AUTHENTIC = "authentic"  # Known of a training photo; pixels cannot show it of a new one.
# Of a file's history:
CAMERA_LIKE = "camera_like"
PROCESSED = "processed"
GENERATED = "generated"

# From this score of `locate` up to a convincing one, the signs are weak but worth a look.
DOUBTFUL = 0.3
