"""Dense layers in integers, which the speech, text and picture models share."""

import numpy as np
import pytest

from vidtag_plugins.networks.builder import GraphBuilder, overflow_probe
from vidtag_plugins.networks.runtime import open_session, overflows


@pytest.mark.parametrize("rounding", ["int7", "int8", "uint8"])
def test_a_rounded_layer_is_close_to_the_exact_one_on_this_processor(rounding):
    random = np.random.default_rng(0)
    x, kernel, bias = (random.random(shape, np.float32) for shape in ((5, 64), (64, 16), 16))
    graph = GraphBuilder()
    model = graph.finish({"x": np.float32}, [graph.rounded_linear("x", kernel, bias, rounding=rounding)])
    unsigned = rounding == "int8" and overflows(overflow_probe().SerializeToString())

    [answer] = open_session(model.SerializeToString(), unsigned=unsigned).run(None, {"x": x})

    assert np.allclose(answer, x @ kernel + bias, rtol=0.01)
