"""Changes that make the networks quicker, applied as their files are loaded."""

from typing import NamedTuple

import numpy as np

from nbretouch._imaging.pixels import Array

from .onnx_files import RUNTIME, Node, OnnxFile

_FEWEST_WEIGHTS = 96 * 192  # in a smaller product, rounding its input costs what the product saves
_LARGEST_WEIGHT = 63  # with 127, processors that lack VNNI overflow as they add products in pairs
_SMALLEST_STEP = 1e-6  # of a weight; with a smaller one, the bias of an unused channel would overflow
_FIRST_LAYERS = 5  # convolutions, with nothing between them that needs fractions
_ALIGNED = {3: 4, 12: 16}  # numbers of channels; the quick kernels take only the second of each pair
_SURE = 19  # a score which no rarer character came near, in 15,000 steps through real screenshots

LIKELY = np.append(np.arange(934), -1)
"""Places in the recogniser's alphabet: the blank, Latin, Greek, punctuation and arrows, and the space."""


class _Steps(NamedTuple):
    """How bytes stand for fractions: what one step is worth, and the byte that means 0."""

    size: float
    zero: int


# Each spans all but about one in 10,000 of the values that the detector has there on real pictures.
_PIXELS, _EARLY = _Steps(1 / 127.5, 128), _Steps(9 / 255, 0)
_SCALES, _MERGED = _Steps(28 / 127, 128), _Steps(5 / 255, 0)


def allow_lower_strips(model: OnnxFile) -> None:
    """The recogniser was exported for strips 48 pixels high. Two things in its file assume that."""
    model.set_input("x", "float32", [1, 3, "height", "width"])
    # With a row of padding below, the mean of three rows of features can be one of two.
    model.nodes("AveragePool")[0].attributes["pads"] = [0, 0, 1, 0]


def rank_likely_first(model: OnnxFile) -> None:
    """Give the odds among `LIKELY`, the steps at which none of them is sure, and the full odds for those.

    Ranking 18,710 characters at every step is a sixth of the recogniser's work.
    """
    ranking, full = model.nodes("MatMul")[-1], model.nodes("Softmax")[-1].output
    features, matrix, bias = *ranking.inputs, model.after(ranking).inputs[1]
    model.add(
        Node("MatMul", [features, model.put("likely.weights", model.weight(matrix)[:, LIKELY])], "products"),
        Node("Add", ["products", model.put("likely.bias", model.weight(bias)[LIKELY])], "scores"),
        Node("Softmax", ["scores"], "likely", {"axis": 2}),
        Node("ReduceMax", ["scores"], "best", {"axes": [0, 2], "keepdims": 0}),
        Node("Less", ["best", model.put("sure", np.array(_SURE, np.float32))], "in doubt"),
        Node("Compress", [features, "in doubt"], "doubtful", {"axis": 1}),
    )
    ranking.inputs[0] = "doubtful"
    model.set_outputs("likely", "in doubt", full)


def multiply_in_bytes(model: OnnxFile) -> None:
    """Do the large matrix products in 8 bits, which is about twice as fast."""
    for node in model.nodes("Conv") + model.nodes("MatMul"):
        (source, name), result, is_convolution = node.inputs, node.output, node.operator == "Conv"
        if not model.has_weight(name) or not _has_bias(model, node):
            continue
        matrix = model.weight(name)
        if matrix.shape[2:] != (1, 1) * is_convolution or matrix.size < _FEWEST_WEIGHTS:
            continue
        rounded, scales = _rounded(matrix[..., 0, 0] if is_convolution else matrix.T)
        weights = [model.put(name, rounded.T), model.put(f"{name}.scales", scales)]
        bias = model.put(f"{name}.bias", _take_bias(model, node))
        if is_convolution:  # its channels come first, and a product wants them last
            model.add(
                Node("Transpose", [source], f"{name}.in", {"perm": [0, 2, 3, 1]}),
                Node("Transpose", [f"{name}.out"], result, {"perm": [0, 3, 1, 2]}),
            )
            source, node.output = f"{name}.in", f"{name}.out"
        node.operator, node.domain, node.attributes = "DynamicQuantizeMatMul", RUNTIME, {}
        node.inputs = [source, *weights, "", bias]


def convolve_in_bytes(model: OnnxFile) -> None:
    """Give the detector RGBA bytes, and do its largest convolutions in 8 bits. That saves a fifth.

    The outline of a line moves by a pixel here and there, so it is for scenery and not for small print.
    """
    *first, last = (layers := model.nodes("Conv"))[:_FIRST_LAYERS] + layers[-1:]
    model.set_input("x", "uint8", [1, "height", "width", 4])
    model.add(Node("Transpose", ["x"], "planes", {"perm": [0, 3, 1, 2]}))
    kernel = first[0].inputs[1]
    first[0].inputs = ["planes", model.put(kernel, model.weight(kernel)[:, ::-1])]  # it was trained on BGR
    for layer in first:
        _convolve(model, layer, _PIXELS if layer is first[0] else _EARLY, _EARLY, is_last=layer is first[-1])
    model.add(Node("QuantizeLinear", [last.inputs[0], *_named(model, _SCALES)], "scales"))
    last.inputs[0] = "scales"
    _convolve(model, last, _SCALES, _MERGED, is_last=True)


def _convolve(model: OnnxFile, layer: Node, given: _Steps, made: _Steps, *, is_last: bool) -> None:
    """Make a convolution, its bias and its rectifier one step on bytes. The last gives fractions again."""
    source, name = layer.inputs
    more = [(0, _ALIGNED.get(count, count) - count) for count in model.weight(name).shape[:2]]
    rounded, scales = _rounded(np.pad(model.weight(name), [*more, (0, 0), (0, 0)]))
    bias = np.rint(np.pad(_take_bias(model, layer), more[0]) / (scales * given.size)).astype(np.int32)
    weights = [model.put(name, rounded), model.put(f"{name}.scales", scales)]
    weights.append(model.put("zero", np.zeros((), np.int8)))
    layer.operator = "QLinearConv"
    layer.inputs = [
        source,
        *_named(model, given),
        *weights,
        *_named(model, made),
        model.put(f"{name}.bias", bias),
    ]
    rectifier = layer
    while rectifier.operator != "Relu":
        rectifier = model.after(rectifier)
    rectifier.operator = "DequantizeLinear" if is_last else "Identity"  # a byte is never below zero
    rectifier.inputs += _named(model, made) * is_last


def _has_bias(model: OnnxFile, node: Node) -> bool:
    adding = model.after(node)
    return adding.operator == "Add" and model.has_weight(adding.inputs[1])


def _take_bias(model: OnnxFile, node: Node) -> Array:
    """The bias that the next node adds. That node is left with nothing to do."""
    adding = model.after(node)
    adding.operator = "Identity"
    return model.weight(adding.inputs.pop()).ravel()


def _named(model: OnnxFile, steps: _Steps) -> list[str]:
    return [
        model.put(f"{steps}.size", np.array(steps.size, np.float32)),
        model.put(f"{steps}.zero", np.array(steps.zero, np.uint8)),
    ]


def _rounded(weights: Array) -> tuple[Array, Array]:
    """Whole numbers for the weights of each output, and what one stands for in each."""
    peaks = np.abs(weights).max(tuple(range(1, weights.ndim)), keepdims=True)
    scales = np.maximum(peaks / _LARGEST_WEIGHT, _SMALLEST_STEP)
    return np.rint(weights / scales).astype(np.int8), scales.ravel()
