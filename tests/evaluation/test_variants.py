import pytest

from vidtag import Settings, VidtagError
from vidtag.evaluation.variants import VariantRunner, expand_variants


def runner_of(*refiners):
    variants = expand_variants(Settings(), [], refiners)
    return VariantRunner(variants, lambda variant: variant.settings.refiner, lambda settings: settings)


def measure(name, settings):
    if name.startswith("bad"):
        raise VidtagError(f"{name} broke.")
    return settings.refiner


def test_an_option_varies_every_row_but_those_of_other_refiners():
    common = Settings(options={"tagrel": {"weights": "rank"}})
    vary = {"tagrel": {"k": "3,9"}, "kmeans": {"probes": [1]}}
    variants = expand_variants(common, ["a", "b", "a"], ["tagrel", "ridge"], vary)
    rows = [(v.settings.method, v.settings.refiner, *(x.value for x in v.varied)) for v in variants]
    assert rows == [(m, *row) for m in "ab" for row in [("tagrel", "3", 1), ("tagrel", "9", 1), ("ridge", 1)]]
    assert variants[1].settings.options == {"tagrel": {"weights": "rank", "k": "9"}, "kmeans": {"probes": 1}}


def test_a_variant_that_fails_is_left_out():
    runner = runner_of("bad", "good")
    assert runner.run(measure) == {"good": "good"}
    assert runner.failures == {"bad": "bad broke."}


def test_failures_that_end_the_comparison():
    with pytest.raises(VidtagError, match=r"^bad broke"):
        runner_of("bad").run(measure)
    with pytest.raises(VidtagError, match=r"^bad broke"):
        runner_of("good", "bad").run(measure, keep_going=False)
    with pytest.raises(VidtagError, match=r"^bad data broke"):
        runner_of("good", "fine").run(measure, prepare=lambda settings: measure("bad data", settings))
    with pytest.raises(VidtagError, match=r"Every method failed.*bad one broke"):
        runner_of("bad one", "bad two").run(measure)
