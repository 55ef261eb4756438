"""Rewrite an ONNX graph to multiply in int8, with one scale for each token.

ONNX Runtime's own dynamic quantisation takes one scale for the whole batch. That makes a text's vector depend on
its neighbours, which would break "incremental equals fresh", and it lets one outlier token blur all the others.
"""

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

# Weights use 7 bits: with 8, the sums overflow on x86 processors that lack VNNI.
_WEIGHT_RANGE = 63
_CONSTANTS = {
    "int8.step": np.float32(1 / 127),
    "int8.floor": np.float32(1e-12),
    "int8.one": np.float32(1),
    "int8.zero": np.uint8(128),
}


def _quantise_rows(name: str) -> list[NodeProto]:
    return [
        helper.make_node("Abs", [name], [f"{name}.abs"]),
        helper.make_node("ReduceMax", [f"{name}.abs"], [f"{name}.max"], axes=[-1]),
        helper.make_node("Max", [f"{name}.max", "int8.floor"], [f"{name}.peak"]),
        helper.make_node("Mul", [f"{name}.peak", "int8.step"], [f"{name}.scale"]),
        helper.make_node("Div", [name, f"{name}.scale"], [f"{name}.scaled"]),
        helper.make_node("QuantizeLinear", [f"{name}.scaled", "int8.one", "int8.zero"], [f"{name}.int8"]),
    ]


def _multiply(node: NodeProto) -> list[NodeProto]:
    (rows, weight), (output,) = node.input, node.output
    inputs = [f"{rows}.int8", f"{weight}.int8", "int8.one", f"{weight}.scale", "int8.zero"]
    return [
        helper.make_node("MatMulIntegerToFloat", inputs, [f"{output}.raw"], domain="com.microsoft"),
        helper.make_node("Mul", [f"{output}.raw", f"{rows}.scale"], [output]),
    ]


def _look_up_half(node: NodeProto, table: str) -> list[NodeProto]:
    (_, ids), (output,) = node.input, node.output
    return [
        helper.make_node("Gather", [table, ids], [f"{output}.half"]),
        helper.make_node("Cast", [f"{output}.half"], [output], to=TensorProto.FLOAT),
    ]


def quantise(graph: GraphProto, vocabulary: TensorProto, stand_in_rows: int) -> None:
    """Turn each product with a weight matrix into int8, and put the vocabulary in the place of its stand-in."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    added = {name: np.array(value) for name, value in _CONSTANTS.items()}
    nodes: list[NodeProto] = []
    quantised: set[str] = set()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in tensors:
            rows, name = node.input
            weight = numpy_helper.to_array(tensors[name])
            scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / _WEIGHT_RANGE
            added |= {f"{name}.int8": np.rint(weight / scale).astype(np.int8), f"{name}.scale": scale}
            nodes += _multiply(node) if rows in quantised else [*_quantise_rows(rows), *_multiply(node)]
            quantised.add(rows)
        elif node.op_type == "Gather" and node.input[0] in tensors and tensors[node.input[0]].dims[0] == stand_in_rows:
            nodes += _look_up_half(node, vocabulary.name)
        else:
            nodes.append(node)
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in (*graph.initializer, vocabulary) if tensor.name in used]
    kept += [numpy_helper.from_array(value, name) for name, value in added.items()]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
