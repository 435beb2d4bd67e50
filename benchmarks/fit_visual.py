"""Fit the visual filter's probes on its model-labelled tags, and report their cross-validated accuracy.

python benchmarks/fit_visual.py      writes them to SigLIP 2's profile.json
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from vidtag import Profile, Settings, everyday_words
from vidtag.plugins.engine import Engine
from vidtag_plugins.features.siglip.extractor import PROFILE
from vidtag_plugins.filters.visual import KEPT, PART, Visual, labelled_tags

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
    folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(vectors, labels))
    probes = {}
    for origin, threshold in {"video": Visual.threshold, "suggested": Visual.suggestion_threshold}.items():
        wanted = np.isin(labels, KEPT[origin])
        model = LogisticRegression(C=100, max_iter=1000)
        kept = cross_val_predict(model, vectors, wanted, cv=folds, method="predict_proba")[:, 1] >= threshold
        print(f"Origin {origin!r}: accuracy {np.mean(kept == wanted):.3f} on {len(tags)} tags")
        groups = {label: (labels == label) & ~everyday for label in dict.fromkeys(labelled.values())}
        for name, rows in {"vocabulary": everyday, **groups}.items():
            print(f"  {name:12} {kept[rows].mean():.3f} of {rows.sum()} kept")
        model.fit(vectors, wanted)
        probes[origin] = {"bias": model.intercept_[0].round(3), "weights": model.coef_[0].round(3).tolist()}
    Profile.read(PROFILE).with_parts({PART: probes}, MADE_BY).write(PROFILE)


if __name__ == "__main__":
    main()
