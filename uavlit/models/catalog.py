"""The modules whose parts a checkpoint may name without the user importing them first, by task."""

MODULES = {
    "field": ["field"],
    "wideband": ["wideband.detector", "wideband.unet"],
    "snr": ["snr.blind", "snr.classifier"],
    "detection": [
        "detector",
        "backbones.complex_conv",
        "backbones.dilated",
        "backbones.vgg",
        "heads.dense",
        "heads.paper",
    ],
}
