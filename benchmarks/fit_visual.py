"""Fit the visual filter's probes on its model-labelled tags, and report their cross-validated accuracy.

python benchmarks/fit_visual.py      writes them to SigLIP 2's profile.json
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from vidtag import Profile, Settings, everyday_words
from vidtag.plugins.engine import Engine
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.filters.visual import GENERAL_THRESHOLD, PART, PROBES, Visual, labelled_tags

MADE_BY = (
    "benchmarks/fit_visual.py, with the model-labelled tags of filters/lists/visual.toml "
    "and the built-in vocabulary"
)


def main() -> None:
    labelled = labelled_tags()
    tags, labels = list(labelled), np.array(list(labelled.values()))
    encoder = Engine(Settings()).build("feature", "siglip2")
    vectors = encoder.embed_texts(tags).astype(np.float64)
    everyday = np.isin(tags, everyday_words())
    thresholds = {
        "video": Visual.threshold,
        "suggested": Visual.suggestion_threshold,
        "general": GENERAL_THRESHOLD,
    }
    probes = {}
    for name, threshold in thresholds.items():
        # The last probe is asked only about tags that cannot be seen.
        used = np.isin(labels, ("specific", "general")) | (name != "general")
        wanted = np.isin(labels[used], PROBES[name])
        model = LogisticRegression(C=100, max_iter=1000)
        folds = StratifiedKFold(10, shuffle=True, random_state=0).split(vectors[used], labels[used])
        chances = cross_val_predict(model, vectors[used], wanted, cv=list(folds), method="predict_proba")[
            :, 1
        ]
        said_yes = chances >= threshold
        print(f"Probe {name!r}: accuracy {np.mean(said_yes == wanted):.3f} on {used.sum()} tags")
        groups = np.where(everyday, "vocabulary", labels)[used]
        for group in dict.fromkeys(groups):
            print(f"  {group:12} yes to {said_yes[groups == group].mean():.3f} of {(groups == group).sum()}")
        model.fit(vectors[used], wanted)
        probes[name] = {"bias": model.intercept_[0].round(3), "weights": model.coef_[0].round(3).tolist()}
    Profile.read(PROFILE).with_parts({PART: probes}, MADE_BY).write(PROFILE)


if __name__ == "__main__":
    main()
