import numpy as np
import pytest

from forensics.devices.evidence import Agreements
from forensics.devices.linking import Group, link_score
from forensics.devices.residual import residual_of
from forensics.extraction import grouping
from forensics.extraction.fanout import Runner
from forensics.extraction.keyed_results import KeyedResults
from tests.devices.phones import gains, sent, shot


def grouped(store, photos):
    hashes, residuals = [f"{at:064x}" for at in range(len(photos))], list(map(residual_of, photos))
    for sha256, residual in zip(hashes, residuals, strict=True):
        KeyedResults(str(store), grouping.FEATURE).write(sha256, "original", residual)
    found = grouping.device_groups(Runner(), str(store), hashes, [each.shape for each in residuals])
    return sorted(sorted(group.members) for group in found)


def test_devices_are_gathered_across_blocks_and_turns_and_strangers_stay_alone(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(grouping, "_BLOCK", 4)
    monkeypatch.setattr(grouping, "_NEIGHBOURS", 1)
    photos = [np.rot90(shot(at % 3, at), at) for at in range(24)]
    photos += [shot(sensor, 0) for sensor in range(10, 16)]
    photos += [shot(0, 50)[36:-36], sent(shot(1, 50), 320)]
    expected = [[*range(0, 24, 3), 30], [*range(1, 24, 3), 31], [*range(2, 24, 3)]]
    assert grouped(tmp_path, photos) == expected
    assert not list(tmp_path.glob("arrays/groups-*"))


def test_a_sum_draws_in_a_photo_that_no_single_one_would(tmp_path):
    faint, *others = (shot(0, at, unevenness=0.006 if at else 0.002) for at in range(13))
    assert grouped(tmp_path / "pair", [others[0], faint]) == []
    assert grouped(tmp_path / "all", [faint, *others]) == [[*range(13)]]


def test_a_pattern_that_a_model_shares_does_not_join_its_devices(tmp_path):
    photos = [shot(at // 6, at, unevenness=0.02, added=0.5 * gains(9)) for at in range(12)]
    assert grouped(tmp_path, photos) == [[*range(6)], [*range(6, 12)]]


def test_two_large_groups_must_agree_at_the_small_scale_too():
    group = Group(dict.fromkeys(range(10), 0), tuple(range(10)))
    assert not link_score(Agreements(30, 2.5, 0), group, group, 100)
    assert link_score(Agreements(30, 8, 0), group, group, 100)


@pytest.mark.parametrize("count", [0, 1])
def test_too_few_photos_make_no_group(tmp_path, count):
    assert grouped(tmp_path, [shot(0, 0)] * count) == []
