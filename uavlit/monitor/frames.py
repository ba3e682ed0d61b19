"""Scanning with a single-spectrum detector: it sees one frame at a time, and its detections are joined over frames."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from uavlit.boxes import iou
from uavlit.results import Detection, Emission

FRAME = 1024  # complex samples, which hold what the 2048 real ones of a training scene do
_MISSED_FRAMES = 2  # in a row, within one emission
_SAME_EMISSION_IOU = 0.2
_LEAST_POWER = 1e-30
_WINDOW = (np.hanning(FRAME + 1)[:-1] / math.sqrt(3 / 8)).astype(np.float32)  # keeps the mean power


@dataclass
class _Track:
    """The detections of one emission so far. Its band is their mean, weighted by confidence."""

    first: int
    last: int = -1
    frames: int = 0
    band: np.ndarray = field(default_factory=lambda: np.zeros(2))
    votes: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    power: float = 0.0
    noise: float = 0.0

    def add(self, frame: int, detection: Detection, powers: np.ndarray, noise_per_bin: float) -> None:
        self.votes[detection.label] += detection.confidence
        share = detection.confidence / sum(self.votes.values())
        self.band += share * (np.array([detection.low, detection.high]) - self.band)
        inside = powers[round(detection.low) : round(detection.high) + 1]
        self.power += float(inside.sum())
        self.noise += noise_per_bin * len(inside)
        self.last, self.frames = frame, self.frames + 1


class FrameScanner:
    """Has the interface of `finding.scanner.Scanner`, for a `model` with `detect(spectra)`."""

    fewest_samples = 1

    def __init__(self, sample_rate_hz: float, model: Any) -> None:
        self._rate_hz, self._model = sample_rate_hz, model
        self._recent = np.zeros(FRAME, np.complex64)  # the last whole frame, then the samples after it
        self._frames = self._samples = 0
        self._tracks: list[_Track] = []

    @property
    def settled_s(self) -> float:
        return max(0, self._frames - _MISSED_FRAMES - 1) * FRAME / self._rate_hz

    def push(self, chunk: np.ndarray) -> list[Emission]:
        samples = np.concatenate([self._recent, chunk])
        whole = len(samples) // FRAME * FRAME
        self._recent, self._samples = samples[whole - FRAME :], self._samples + len(chunk)
        return self._follow(samples[FRAME:whole].reshape(-1, FRAME))

    def finish(self) -> list[Emission]:
        """The samples after the last whole frame are seen in one more, which overlaps it."""
        ended = self._follow(self._recent[None, -FRAME:]) if len(self._recent) > FRAME else []
        tracks, self._tracks = self._tracks, []
        return ended + [self._emission(track) for track in tracks]

    def _follow(self, frames: np.ndarray) -> list[Emission]:
        if not len(frames):
            return []
        frames = frames - frames.mean(axis=1, keepdims=True)  # the receiver's DC spike is no signal
        # The detector learnt from bare frames. Levels need a window, or a strong signal leaks into the floor.
        spectra, windowed = np.fft.fftshift(np.fft.fft([frames, frames * _WINDOW], norm="forward"), axes=2)
        powers = np.abs(windowed) ** 2
        noises = np.median(powers, axis=1) / math.log(2)
        ended = []
        for detections, frame_powers, noise in zip(self._model.detect(spectra), powers, noises.tolist(), strict=True):
            for detection in detections:
                if noise > 0 and detection.high > detection.low and (track := self._track_for(detection)):
                    track.add(self._frames, detection, frame_powers, noise)
            oldest = self._frames - _MISSED_FRAMES
            ended += [self._emission(track) for track in self._tracks if track.last < oldest]
            self._tracks = [track for track in self._tracks if track.last >= oldest]
            self._frames += 1
        return ended

    def _track_for(self, detection: Detection) -> _Track | None:
        """The track that it continues, or a new one; None if a more confident detection has just continued it."""
        bands = np.reshape([track.band for track in self._tracks], (-1, 2))
        overlaps = iou(bands, np.array([detection.low, detection.high]))
        if overlaps.max(initial=0) <= _SAME_EMISSION_IOU:
            self._tracks.append(_Track(self._frames))
            return self._tracks[-1]
        track = self._tracks[overlaps.argmax()]
        return track if track.last < self._frames else None

    def _emission(self, track: _Track) -> Emission:
        start, stop = track.first * FRAME, min((track.last + 1) * FRAME, self._samples)
        low_hz, high_hz = ((track.band / FRAME - 0.5) * self._rate_hz).tolist()
        label, votes = max(track.votes.items(), key=lambda vote: vote[1])
        signal = max(track.power - track.noise, track.noise / 100, _LEAST_POWER)
        power_db = 10 * math.log10(signal / (track.last + 1 - track.first))
        snr_db = power_db - 10 * math.log10(max(track.noise / track.frames, _LEAST_POWER))
        times = start / self._rate_hz, (stop - start) / self._rate_hz
        return Emission(*times, low_hz, high_hz, label, votes / track.frames, power_db, snr_db)
