import numpy as np
import pytest

from forensics.devices.fingerprint import fingerprint_of
from forensics.devices.residual import residual_of
from forensics.extraction.fanout import Runner
from forensics.judges.device.judge import DeviceJudge, Known
from forensics.judges.device.sharing import agreement_table, with_shared
from tests.devices.phones import gains, sent, shot

LARGE = (1350, 1800)


def fingerprint(photos):
    return fingerprint_of(len(photos), list(map(residual_of, photos)).__getitem__)


def judge_of(**devices):
    prints = map(fingerprint, devices.values())
    known = [Known(label, view) for label, each in enumerate(prints) for view in each.views]
    return DeviceJudge(
        tuple(devices), with_shared(known, agreement_table(Runner(), known))[0], 1e-3
    )


def answer(judge, pixels, exposed=1):
    found = judge.judge(np.r_[exposed, judge.compare(residual_of(pixels))][None], np.zeros(1, int))
    return found.verdicts[0], found.reasons[0]


def shots(sensor, count=4, **settings):
    return [shot(sensor, number, **settings) for number in range(count)]


@pytest.fixture(scope="module")
def judge():
    large = {"size": LARGE, "unevenness": 0.005}
    return judge_of(a=shots(0, 3, **large), b=shots(1, 3, **large), c=shots(2))


CHANGES = {
    "as taken": lambda pixels: pixels,
    **{f"turned {n}": lambda pixels, n=n: np.rot90(pixels, n) for n in (1, 2, 3)},
    "16:9": lambda pixels: pixels[169:-169],
    "square, turned": lambda pixels: np.rot90(pixels[:, 225:-225]),
    "middle": lambda pixels: pixels[419:-419, 644:-644],
    "shifted": lambda pixels: np.roll(pixels, (1, -2), (0, 1)),
    "sent": lambda pixels: sent(pixels, 1600),
    "sent smaller, upright": lambda pixels: sent(np.rot90(pixels), 1280),
    "square, sent": lambda pixels: sent(pixels[:, 225:-225], 1080),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_photo_is_matched_and_a_stranger_is_not_however_it_was_changed(judge, change):
    own, stranger = (change(shot(sensor, 50, LARGE, 0.005)) for sensor in (1, 7))
    assert answer(judge, own)[0] == "b"
    assert answer(judge, stranger)[0] in ("unknown", "inconclusive")


def test_a_stranger_is_unknown_only_if_every_fingerprint_could_have_shown():
    strong = judge_of(a=shots(0), b=shots(1))
    assert answer(strong, shot(7, 0))[0] == "unknown"
    assert answer(strong, shot(7, 0), exposed=0.02)[0] == "inconclusive"
    verdict, reason = answer(judge_of(a=shots(0), faint=shots(1, unevenness=0.001)), shot(7, 0))
    assert verdict == "inconclusive" and "'faint'" in reason and "'a'" not in reason


@pytest.mark.parametrize("size", [(64, 64), (301, 6001), (1001, 67)])
def test_photos_of_odd_sizes_can_be_references_and_queries(judge, size):
    assert answer(judge, shot(7, 0, size))[0] == "inconclusive"
    odd = judge_of(a=shots(0, size=size, unevenness=0.05), square=shots(1, size=(900, 900)))
    assert answer(odd, shot(0, 50, size, 0.05))[0] == "a"


def test_references_are_turned_into_line():
    photos = shots(0, 6)
    (turned,) = fingerprint([np.rot90(each, at) for at, each in enumerate(photos)]).views
    assert turned.strength == pytest.approx(fingerprint(photos).views[0].strength, rel=0.1)
    upside_down = np.rot90(photos[0], 2)
    assert answer(judge_of(a=[upside_down, *photos[1:]]), shot(0, 50))[0] == "a"


def test_each_lens_and_size_of_a_device_is_matched():
    front = {"size": (200, 320)}
    judge = judge_of(a=[*shots(0), *shots(1, 2), *shots(2, 2, **front)], b=shots(3))
    assert [each.view.photos for each in judge.known] == [4, 2, 2, 4]
    assert {answer(judge, new)[0] for new in (shot(0, 9), shot(1, 9), shot(2, 9, **front))} == {"a"}


@pytest.mark.parametrize("count", [5, 36])
def test_another_devices_photo_among_the_references_is_named_and_left_out(count):
    photos = [*shots(0, count), shot(7, 0)]
    made = fingerprint(photos)
    assert (made.misfits, [view.photos for view in made.views]) == ((count,), [count])
    assert answer(judge_of(a=photos), shot(7, 1))[0] == "unknown"


def test_photos_too_weak_to_link_still_add_up():
    made = fingerprint(shots(0, 16, unevenness=0.003))
    assert not made.misfits and made.views[0].photos == 16
    assert (
        answer(judge_of(a=shots(0, 16, unevenness=0.003)), shot(0, 50, unevenness=0.003))[0] == "a"
    )


def test_references_that_share_nothing_give_a_fingerprint_that_excludes_nothing():
    judge = judge_of(a=[shot(sensor, 0) for sensor in range(20, 50)])
    assert answer(judge, shot(7, 0))[0] == "inconclusive"


def test_a_pattern_that_two_known_devices_share_does_not_name_a_third():
    model = {"added": 1.0 * gains(9)}
    assert answer(judge_of(a=shots(0, **model)), shot(7, 0, **model))[0] == "a"
    judge = judge_of(a=shots(0, 8, **model), b=shots(1, 4, **model))
    assert answer(judge, shot(7, 0, **model))[0] not in judge.labels
    assert answer(judge, shot(1, 50, **model))[0] == "b"
