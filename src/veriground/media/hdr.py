"""Turns HDR video (ITU-R BT.2100, HLG or PQ) into the sRGB that the networks were trained on."""

import numpy as np

from veriground.core.boxes import Array

PQ, HLG = 16, 18
"""The codes of the two transfer functions, in ITU-T H.273 and in FFmpeg."""
_WHITE_NITS = 203
"""How bright a white wall or a sheet of paper is in HDR, by ITU-R BT.2408."""
_PQ_PEAK_NITS, _HLG_PEAK_NITS, _HLG_GAMMA = 10_000, 1_000, 1.2
_KNEE = 0.8
"""Light up to this share of white is kept as it is. All above it is squeezed into the rest."""
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_YCBCR_TO_RGB = np.array([[1, 0, 1.4746], [1, -0.16455, -0.57135], [1, 1.8814, 0]], np.float32)
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_ZERO = np.array([16, 128, 128], np.float32) * 256
_SPAN = np.array([219, 224, 224], np.float32) * 256


def _pq_nits(signal: Array) -> Array:
    power = signal ** (1 / 78.84375)
    share = (power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)
    return np.asarray(_PQ_PEAK_NITS * share ** (1 / 0.1593017578125))


def _hlg_nits(signal: Array) -> Array:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return np.asarray(_HLG_PEAK_NITS * scene * (scene @ _LUMINANCE)[..., None] ** (_HLG_GAMMA - 1))


def tone_mapped(ycbcr: Array, transfer: int) -> Array:
    """From (H, W, 3) 16-bit BT.2020 YCbCr of limited range, to (H, W, 3) uint8 sRGB."""
    signal = (((ycbcr - _ZERO) / _SPAN) @ _YCBCR_TO_RGB.T).clip(0, 1)
    nits = _pq_nits(signal) if transfer == PQ else _hlg_nits(signal)
    light = (nits @ _BT2020_TO_BT709.T).clip(0) / _WHITE_NITS
    # The three channels are scaled alike, so that a bright colour keeps its hue.
    peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2].clip(_KNEE))
    squeezed = _KNEE + (1 - _KNEE) * np.tanh((peak - _KNEE) / (1 - _KNEE))
    light *= (squeezed / peak)[..., None]
    srgb = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(srgb * 255 + 0.5, np.uint8)
