"""Writes filters that keep a weight outside their files, each in another place of the graph."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

SHAPE = [1, 1, 8, 8]
OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]


def value(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, SHAPE)


def gain(output: str) -> onnx.NodeProto:
    weight = numpy_helper.from_array(np.full(SHAPE, 0.5, np.float32), output)
    return helper.make_node("Constant", [], [output], value=weight)


def save(name: str, nodes: list[onnx.NodeProto], functions: list[onnx.FunctionProto]) -> None:
    """Saves a filter that multiplies its picture by what the nodes call `gain`."""
    product = helper.make_node("Mul", ["picture", "gain"], ["filtered"])
    graph = helper.make_graph([*nodes, product], name, [value("picture")], [value("filtered")])
    onnx.save(
        helper.make_model(graph, opset_imports=OPSETS, functions=functions, ir_version=9),
        f"{name}.onnx",
        save_as_external_data=True,
        location=f"{name}.onnx.data",
        size_threshold=100,
        convert_attribute=True,
    )


def branch(name: str) -> onnx.GraphProto:
    return helper.make_graph([gain(name)], name, [], [value(name)])


save("constant", [gain("gain")], [])

truth = helper.make_node("Constant", [], ["truth"], value=numpy_helper.from_array(np.array(True)))
choice = helper.make_node(
    "If", ["truth"], ["gain"], then_branch=branch("a"), else_branch=branch("b")
)
save("branch", [truth, choice], [])

function = helper.make_function("own", "Gain", [], ["inner"], [gain("inner")], OPSETS[:1])
save("function", [helper.make_node("Gain", [], ["gain"], domain="own")], [function])
