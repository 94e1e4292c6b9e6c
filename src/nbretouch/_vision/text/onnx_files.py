"""Editing an ONNX file in memory. The `onnx` package would take longer to import than the edits save.

The file is a protocol buffer: a message is a run of numbered fields, each a number or a string of bytes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nbretouch._imaging.pixels import Array

Message = dict[int, list[Any]]
"""The values of each field. One that is itself a message may be parsed or not."""

RUNTIME = "com.microsoft"  # the domain of onnxruntime's own operators
_VERSIONS = {"": 12, RUNTIME: 1}  # of each domain; pooling takes bytes from version 12
_GRAPH, _OPERATOR_SETS = 7, 8  # the fields of a model
_NODES, _WEIGHTS, _GRAPH_INPUTS, _GRAPH_OUTPUTS, _SHAPE_NOTES = 1, 5, 11, 12, 13  # of a graph
_INPUTS, _OUTPUTS, _OPERATOR, _ATTRIBUTES, _DOMAIN = 1, 2, 4, 5, 7  # of a node
_SHAPE, _TYPE, _NAME, _DATA = 1, 2, 8, 9  # of a weight
_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6}


@dataclass(eq=False)
class Node:
    operator: str
    inputs: list[str]
    output: str
    attributes: dict[str, Any] = field(default_factory=dict)
    """Each is a number, a list of them, or a message as the file had it."""
    domain: str = ""


class OnnxFile:
    def __init__(self, content: bytes) -> None:
        self._model = _parsed(memoryview(content))
        self._graph = _parsed(self._model[_GRAPH][0])
        del self._graph[_SHAPE_NOTES]  # onnxruntime works them out again
        self._model[_OPERATOR_SETS] = [{1: [domain], 2: [version]} for domain, version in _VERSIONS.items()]
        self._weights = {_text(weight[_NAME][0]): weight for weight in map(_parsed, self._graph[_WEIGHTS])}
        self._nodes: list[Node] = []
        self._readers: dict[str, Node] = {}
        self.add(*(_read_node(_parsed(node)) for node in self._graph[_NODES]))

    def __bytes__(self) -> bytes:
        used = {name for node in self._nodes for name in node.inputs}
        weights = [weight for name, weight in self._weights.items() if name in used]
        graph = {**self._graph, _NODES: list(map(_node_message, self._nodes)), _WEIGHTS: weights}
        return b"".join(_written({**self._model, _GRAPH: [graph]}))

    def set_input(self, name: str, kind: str, shape: list[int | str]) -> None:
        """A side that is given by a name may have any length."""
        sides = [{2 if isinstance(side, str) else 1: [side]} for side in shape]
        self._graph[_GRAPH_INPUTS] = [{1: [name], 2: [{1: [{1: [_TYPES[kind]], 2: [{1: sides}]}]}]}]

    def set_outputs(self, *names: str) -> None:
        self._graph[_GRAPH_OUTPUTS] = [{1: [name]} for name in names]

    def add(self, *nodes: Node) -> None:
        self._nodes += nodes
        self._readers |= {node.inputs[0]: node for node in nodes if node.inputs}

    def nodes(self, operator: str) -> list[Node]:
        return [node for node in self._nodes if node.operator == operator]

    def after(self, node: Node) -> Node:
        return self._readers[node.output]

    def has_weight(self, name: str) -> bool:
        return name in self._weights

    def weight(self, name: str) -> Array:
        weight = self._weights[name]
        return np.frombuffer(weight[_DATA][0], np.float32).reshape(weight[_SHAPE])

    def put(self, name: str, values: Array) -> str:
        """Add or replace a weight, and return its name."""
        kind, data = _TYPES[values.dtype.name], values.tobytes()
        self._weights[name] = {_SHAPE: list(values.shape), _TYPE: [kind], _NAME: [name], _DATA: [data]}
        return name


def _read_node(message: Message) -> Node:
    [operator], [output] = message[_OPERATOR], message[_OUTPUTS]
    attributes = {_attribute_name(each): each for each in message[_ATTRIBUTES]}
    return Node(_text(operator), list(map(_text, message[_INPUTS])), _text(output), attributes)


def _attribute_name(attribute: memoryview) -> str:
    """It is the first field: a tag, a length and the name."""
    return _text(attribute[2 : 2 + attribute[1]])


def _node_message(node: Node) -> Message:
    def attribute(name: str, value: Any) -> Any:
        if isinstance(value, memoryview):
            return value
        return {1: [name]} | ({8: value, 20: [7]} if isinstance(value, list) else {3: [value], 20: [2]})

    return {
        _INPUTS: node.inputs,
        _OUTPUTS: [node.output],
        _OPERATOR: [node.operator],
        _ATTRIBUTES: [attribute(*each) for each in node.attributes.items()],
        _DOMAIN: [node.domain],
    }


def _text(value: memoryview) -> str:
    return str(value, "utf-8")


def _parsed(message: memoryview) -> Message:
    fields: Message = defaultdict(list)
    at = 0
    while at < len(message):
        tag, at = _number_at(message, at)
        value, at = _number_at(message, at)
        is_bytes = tag & 7 == 2
        fields[tag >> 3].append(message[at : at + value] if is_bytes else value)
        at += value * is_bytes
    return fields


def _number_at(message: memoryview, at: int) -> tuple[int, int]:
    """A number is written seven bits at a time, the lowest first."""
    number = shift = 0
    while message[at] & 0x80:
        number, shift, at = number | (message[at] & 0x7F) << shift, shift + 7, at + 1
    return number | message[at] << shift, at + 1


def _written(message: Message) -> Iterator[bytes]:
    for number, values in message.items():
        for value in values:
            if isinstance(value, int):
                yield _number(number << 3) + _number(value)
            else:
                value = value.encode() if isinstance(value, str) else value
                parts = list(_written(value)) if isinstance(value, dict) else [value]
                yield _number(number << 3 | 2) + _number(sum(map(len, parts)))
                yield from parts


def _number(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _number(number >> 7)
