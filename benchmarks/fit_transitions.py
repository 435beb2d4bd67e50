"""Fits the network of the `transitions` detector on generated edits, and saves its weights. Needs PyTorch."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from edits import Editor, read_photo, read_takes, split_videos
from vidtag_plugins.detectors import transitions
from vidtag_plugins.detectors.signals import RATE, REACH, signals

EDITS, EDIT_SECONDS = 800, 20
CHANNELS, STEPS, BATCH, WINDOW = 32, 3500, 32, 80
RGB_TO_YUV = np.array([[0.257, 0.504, 0.098, 16], [-0.148, -0.291, 0.439, 128], [0.439, -0.368, -0.071, 128]])


def example(editor: Editor) -> tuple[np.ndarray, np.ndarray]:
    """One edit's signals and targets. It is made at some frame rate and resampled, as a real video is."""
    editor.rate = editor.random.choice([8, 10, 12, 15, 15, 15, 15, 20, 24])
    frames, cuts, gradual = editor.edit(EDIT_SECONDS)
    ticks = np.arange(len(frames) * RATE // editor.rate) * editor.rate / RATE
    shown = (ticks - editor.random.choice([0, 0.6]) * editor.random.random(len(ticks))).clip(0).astype(int)
    shown = np.pad(np.maximum.accumulate(shown), REACH + sum(transitions.DILATIONS), "edge")
    small = (cv2.resize(frames[n], (64, 36), interpolation=cv2.INTER_LINEAR) for n in shown)
    thumbnails = np.array([cv2.transform(pixels, RGB_TO_YUV).transpose(2, 0, 1) for pixels in small])
    targets = np.zeros((len(shown), 2), np.float32)
    targets[1:, 0] = np.diff(np.searchsorted(cuts, shown, "right")) > 0
    for first, last in gradual:
        inside = np.abs(shown - (first + last) / 2) <= max(transitions.CORE * (last - first + 1) / 2, 0.6)
        targets[inside, 1] = 1
    return signals(thumbnails), targets[REACH:-REACH]


def fit(rows: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    """The weights, in the form that `transitions.probabilities` reads."""
    torch.manual_seed(0)
    mean, spread = rows.mean(axis=0), rows.std(axis=0)
    inputs, answers = torch.tensor((rows - mean) / spread), torch.tensor(targets)
    entry, exit_ = nn.Linear(rows.shape[1], CHANNELS), nn.Linear(CHANNELS, 2)
    layers = [nn.Linear(3 * CHANNELS, CHANNELS) for _ in transitions.DILATIONS]
    optimiser = torch.optim.AdamW(nn.ModuleList([entry, *layers, exit_]).parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS)
    margin = sum(transitions.DILATIONS)
    for _ in range(STEPS):
        picks = torch.randint(len(rows) - WINDOW, (BATCH, 1)) + torch.arange(WINDOW)
        # Real footage strays from the generated kind, so no signal may be leant on too hard.
        gain, shift = 0.3 * torch.randn(2, BATCH, 1, rows.shape[1])
        state = entry(inputs[picks] * (1 + gain) + shift).relu()
        for layer, step in zip(layers, transitions.DILATIONS, strict=True):
            now = state[:, step:-step]
            state = now + layer(torch.cat([state[:, : -2 * step], now, state[:, 2 * step :]], 2)).relu()
        # The clips hide a few transitions of their own, so an alarm never counts as certainly false.
        marked = 1e-6 + 0.97 * exit_(state).sigmoid()
        losses = nn.functional.binary_cross_entropy(
            marked, answers[picks[:, margin:-margin]], reduction="none"
        )
        optimiser.zero_grad()
        (losses * torch.tensor([3.0, 1.0])).mean().backward()
        optimiser.step()
        schedule.step()
    weights = {"mean": mean, "spread": spread}
    for number, layer in enumerate([entry, *layers, exit_]):
        weights[f"matrix{number}"] = layer.weight.detach().numpy().T
        weights[f"bias{number}"] = layer.bias.detach().numpy()
    return weights


def examples(videos: Path, photos: Path) -> tuple[np.ndarray, np.ndarray]:
    takes = [take for path in split_videos(videos)[0] for take in read_takes(path)]
    stills = [read_photo(path) for path in sorted(photos.glob("*.jpg"))[:2000]]
    editor = Editor(takes, stills, RATE, seed=0)
    rows, targets = zip(*(example(editor) for _ in range(EDITS)), strict=True)
    return np.concatenate(rows), np.concatenate(targets)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of videos with truth.json and boundaries.json")
    parser.add_argument("photos", type=Path, help="a folder of JPEG photos")
    arguments = parser.parse_args()
    np.savez(transitions.WEIGHTS, **fit(*examples(arguments.videos, arguments.photos)))
