"""A confusion matrix's worst cell, in words."""

from collections.abc import Mapping

from forensics.verdicts import AUTHENTIC, INCONCLUSIVE, NOTHING_FOUND, UNKNOWN


def worst_confusion(confusion: Mapping[str, Mapping[str, int]]) -> str:
    """`confusion` counts pictures by label, then by verdict. Abstaining is no confusion."""
    wrong = [
        (count / sum(row.values()), count, label, verdict)
        for label, row in confusion.items()
        for verdict, count in row.items()
        if count
        and verdict not in (label, UNKNOWN, INCONCLUSIVE)
        and (label, verdict) != (AUTHENTIC, NOTHING_FOUND)
    ]
    if not wrong:
        return "No picture that was scored got a wrong verdict."
    share, count, label, verdict = max(wrong)
    total = sum(confusion[label].values())
    return (
        f"The worst confusion: {count} of the {total} '{label}' pictures ({share:.0%}) "
        f"got the verdict '{verdict}'."
    )
