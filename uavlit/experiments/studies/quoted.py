"""The figures that the multi-signal paper reports. They come from its own data, which was not released."""

BACKBONES = ("cnn", "cldnn", "complex_conv")
SCORES = ("precision", "recall", "f1")
MIXED_SNRS_DB = [-8, -6, -4, -2, 0, 2, 4, 6]

# Table 4: precision, recall and F1 by SNR in dB.
BY_SNR = {
    "cnn": {
        10: (0.93991, 0.90711, 0.92322),
        6: (0.93511, 0.89481, 0.91452),
        0: (0.87564, 0.79981, 0.84488),
        -6: (0.72603, 0.59371, 0.64282),
        -10: (0.39159, 0.40071, 0.39610),
        -18: (0.08841, 0.14161, 0.10885),
    },
    "cldnn": {
        10: (0.93756, 0.90221, 0.91954),
        6: (0.92890, 0.88041, 0.90400),
        0: (0.89534, 0.78221, 0.82629),
        -6: (0.70079, 0.58831, 0.64996),
        -10: (0.45719, 0.38861, 0.42012),
        -18: (0.10380, 0.10211, 0.10295),
    },
    "complex_conv": {
        10: (0.96205, 0.91481, 0.93784),
        6: (0.95905, 0.91091, 0.93436),
        0: (0.91343, 0.81551, 0.86170),
        -6: (0.74680, 0.59871, 0.66461),
        -10: (0.44593, 0.37851, 0.40946),
        -18: (0.09940, 0.10501, 0.10213),
    },
}
BEST_F1_BY_SNR: dict[float, float] = {
    snr_db: max(table[snr_db][2] for table in BY_SNR.values()) for snr_db in BY_SNR["cnn"]
}

# Table 6: precision, recall and F1 at -8..6 dB of one bagged model, one model trained on the whole set, and six nodes.
FUSION = {
    "cnn": {
        "bagged": (0.79664, 0.69881, 0.74452),
        "whole": (0.89661, 0.80121, 0.84623),
        "fused": (0.91542, 0.85281, 0.88301),
    },
    "cldnn": {
        "bagged": (0.73912, 0.61761, 0.67292),
        "whole": (0.88575, 0.80001, 0.84070),
        "fused": (0.92616, 0.86281, 0.89336),
    },
    "complex_conv": {
        "bagged": (0.88570, 0.79961, 0.84046),
        "whole": (0.91790, 0.82281, 0.86776),
        "fused": (0.92503, 0.86361, 0.89327),
    },
}
BEST_F1 = {kind: max(table[kind][2] for table in FUSION.values()) for kind in FUSION["cnn"]}
DAG_SVM_F1 = 0.8343  # table 5, which itself quotes it from another paper

LATENCY_MS = {"cnn": 4.0298, "cldnn": 21.0138, "complex_conv": 13.9534}  # table 7
PARAMETERS = {"cnn": 39_000_000, "cldnn": 41_100_000, "complex_conv": 77_300_000}


def rows_by_snr(backbones: tuple[str, ...] = BACKBONES) -> list[dict[str, float]]:
    return [
        {"snr_db": snr_db, **dict(zip(SCORES, values, strict=True))}
        for backbone in backbones
        for snr_db, values in BY_SNR[backbone].items()
    ]
