"""Train the network of the `patchwork` cue, on what `patchwork_examples.py` wrote.

    python benchmarks/train_patchwork.py EXAMPLES forensics/localization/patchwork.onnx

It needs `torch`, `onnx` and `numpy`, and nothing of this project.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

_WIDTHS = (24, 32, 48, 56, 64)
# Examples in a step, and the chance of a step, for each size.
_BATCHES = {"full": (5, 0.56), "web": (12, 0.26), "small": (40, 0.18)}
_LARGEST = 112  # blocks; a larger example is cropped anywhere
_LIMIT = 4
_COLOURS = slice(25, 27)  # among the measures


def _layer(inputs: int, outputs: int, side: int, stride: int = 1, reach: int = 1) -> nn.Module:
    padding = reach * (side == 3)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, padding, reach, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Network(nn.Module):
    """A U-Net over blocks. It has no view of the whole photo, so its size is no evidence."""

    def __init__(self, measures: int) -> None:
        super().__init__()
        first, last = _WIDTHS[0], _WIDTHS[-1]
        pairs = list(itertools.pairwise(_WIDTHS))
        self.stem = nn.Sequential(
            _layer(measures, 2 * first, 1), _layer(2 * first, first, 1), _layer(first, first, 3)
        )
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, 2, 2), _layer(coarse, coarse, 3))
            for fine, coarse in pairs
        )
        self.bottom = nn.Sequential(_layer(last, last, 3, reach=2), _layer(last, last, 3))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairs)
        self.up = nn.ModuleList(
            _layer(fine, fine, 3 if at else 1) for at, (fine, _) in enumerate(pairs)
        )
        self.head = nn.Conv2d(first, 1, 3, padding=1)

    def forward(self, measures: torch.Tensor) -> torch.Tensor:
        levels = [self.stem(measures)]
        for down in self.down:
            levels.append(down(levels[-1]))
        found = levels.pop()
        found = found + self.bottom(found)
        for at in reversed(range(len(levels))):
            found = self.up[at](
                levels[at] + functional.interpolate(self.narrow[at](found), None, 2)
            )
        return self.head(found)


def _fold_norms(network: Network) -> None:
    """A batch is a few photos of one size, so its own statistics tell what no single photo can."""
    for layer in network.eval().modules():
        if isinstance(layer, nn.Sequential) and isinstance(layer[1], nn.BatchNorm2d):
            layer[0], layer[1] = nn.utils.fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()
    network.to(memory_format=torch.channels_last).requires_grad_()


def _batch(examples: np.ndarray, rng: np.random.Generator) -> tuple[torch.Tensor, ...]:
    top, left = rng.integers(max(0, examples.shape[2] - _LARGEST) + 1, size=2)
    chosen = torch.from_numpy(examples[:, :, top : top + _LARGEST, left : left + _LARGEST])
    chosen = chosen.flip([axis for axis in (2, 3) if rng.random() < 0.5])
    chosen = chosen.transpose(2, 3) if rng.random() < 0.5 else chosen
    chosen = chosen.contiguous(memory_format=torch.channels_last)
    given = chosen[:, :-1] * (_LIMIT / 127)
    # With its true colours, a scene is learnt by heart.
    turns = torch.linalg.qr(torch.randn(len(given), 2, 2))[0] * torch.randn(len(given), 1, 2).sign()
    turns *= (0.3 * torch.randn(len(given), 1, 1)).exp()
    given[:, _COLOURS] = torch.einsum("nij,njyx->niyx", turns, given[:, _COLOURS])
    return given, chosen[:, -1:] / 127


def _loss(odds: torch.Tensor, truth: torch.Tensor) -> tuple[torch.Tensor, np.ndarray]:
    """Cross-entropy; the overlap, so small edits count; and each example's worst false lead."""
    chances, axes = odds.sigmoid(), (1, 2, 3)
    overlap = (2 * (chances * truth).sum(axes) + 4) / (chances.sum(axes) + truth.sum(axes) + 4)
    is_clear = functional.max_pool2d(functional.avg_pool2d(truth, 4), 5, 1, 2) == 0
    leads = (functional.softplus(functional.avg_pool2d(odds, 4)) * is_clear).amax(axes)
    loss = functional.binary_cross_entropy_with_logits(odds, truth) + 0.06 * leads.mean()
    return loss + 0.3 * ((1 - overlap) * (truth.sum(axes) > 0)).mean(), leads.detach().numpy()


def _export(network: Network, measures: int, out: Path) -> None:
    sides = {2: "rows", 3: "columns"}
    torch.onnx.export(
        network.eval(), (torch.zeros(1, measures, 64, 64),), out, dynamo=False,
        input_names=["measures"], output_names=["odds"],
        dynamic_axes={"measures": sides, "odds": sides},
    )  # fmt: skip


def _read(folder: Path) -> dict[str, list[np.ndarray]]:
    return {
        name: [each for path in sorted(folder.glob(f"{name}-*")) for each in np.load(path, "r")]
        for name in _BATCHES
    }


def _train(
    network: Network, examples: dict[str, list[np.ndarray]], steps: int, rate: float, out: Path
) -> None:
    rng = np.random.default_rng(steps)
    has_edit = {name: np.array([one[-1].any() for one in each]) for name, each in examples.items()}
    leads = {name: np.ones(len(each)) for name, each in examples.items()}
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.05)
    mean = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
    losses: dict[str, list[float]] = {name: [] for name in _BATCHES}
    for step in range(1, steps + 1):
        name = rng.choice(list(_BATCHES), p=[chance for _, chance in _BATCHES.values()])
        # Examples with an edit, and those that last gave a false lead, come up more often.
        worth = 0.1 + 0.5 * has_edit[name] + np.minimum(leads[name], 1.5)
        chosen = rng.choice(len(worth), _BATCHES[name][0], p=worth / worth.sum())
        given, truth = _batch(np.stack([examples[name][at] for at in chosen]), rng)
        loss, leads[name][chosen] = _loss(network(given), truth)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses[name].append(loss.item())
        if step % 5 == 0:
            mean.update_parameters(network)
        if step % 500 == 0:
            print(step, {name: round(np.mean(seen[-80:]), 3) for name, seen in losses.items()})
            _export(mean.module, given.shape[1], out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    torch.manual_seed(0)
    examples = _read(options.examples)
    network = Network(len(examples["full"][0]) - 1).to(memory_format=torch.channels_last)
    _train(network, examples, 10_000, 4e-3, options.out)
    _fold_norms(network)
    _train(network, examples, 18_000, 1e-3, options.out)


if __name__ == "__main__":
    main()
