"""Export a model to int8 ONNX. workers.py runs this, so that no caller ever holds torch in memory."""

import gc
import json
from pathlib import Path

import onnx
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from .quantise import quantise
from .torch_backend import load, prompts_of

# Longer than any local attention window, so that tracing keeps the window's mask.
_TRACED_TOKENS = 200
_STAND_IN_ROWS = 211
"""Those of the vocabulary's table while the model is traced. No other table has so many."""
_ROWS_AT_ONCE = 4096


class _Unpadded(torch.nn.Module):
    """The model, for batches whose rows are all as long as each other."""

    def __init__(self, model: SentenceTransformer | CrossEncoder) -> None:
        super().__init__()
        self.wrapped = model

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if isinstance(self.wrapped, SentenceTransformer):
            return self.wrapped(features)["sentence_embedding"]
        if "token_type_ids" in self.wrapped.tokenizer.model_input_names:
            features["token_type_ids"] = types
        network = self.wrapped.transformers_model
        assert network is not None
        return network(**features).logits


def _move_vocabulary(model: SentenceTransformer | CrossEncoder, file: Path) -> onnx.TensorProto:
    """Write the table of tokens in half precision, and leave a small one in its place. It is most of the weight."""
    assert model.transformers_model is not None
    table = model.transformers_model.get_input_embeddings()
    rows = table.get_parameter("weight").detach()
    with file.open("wb") as out:
        for some in rows.split(_ROWS_AT_ONCE):
            out.write(some.half().numpy().tobytes())
    table.register_parameter("weight", torch.nn.Parameter(rows[:_STAND_IN_ROWS].clone()))
    vars(table)["padding_idx"] = None
    moved = onnx.TensorProto(name="vocabulary", dims=rows.shape, data_type=onnx.TensorProto.FLOAT16)
    moved.data_location = onnx.TensorProto.EXTERNAL
    moved.external_data.add(key="location", value=file.name)
    return moved


def _trace(role: str, name: str, folder: Path) -> onnx.TensorProto:
    """Write the model in float32, but for its vocabulary, which is returned."""
    options = {"attn_implementation": "eager", "dtype": "auto"}
    if role == "embedder":
        model = load(SentenceTransformer, name, "cpu", **options)
    else:
        model = load(CrossEncoder, name, "cpu", **options)
    prompts = prompts_of(model, name) if isinstance(model, SentenceTransformer) else {}
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "export.json").write_text(json.dumps({"max_tokens": model.max_seq_length, "prompts": prompts}))
    vocabulary = _move_vocabulary(model, folder / "vocabulary")
    ids, axes = torch.full((2, _TRACED_TOKENS), 200), {0: "batch", 1: "tokens"}
    torch.onnx.export(
        _Unpadded(model).float().eval().requires_grad_(False),
        (ids, torch.zeros_like(ids)),
        folder / "model.onnx",
        input_names=["ids", "types"],
        dynamic_axes={"ids": axes, "types": axes},
        opset_version=17,
        dynamo=False,
    )
    return vocabulary


def main(role: str, name: str, folder: str) -> None:
    vocabulary = _trace(role, name, Path(folder))
    gc.collect()
    exported = onnx.load(Path(folder, "model.onnx"))
    quantise(exported.graph, vocabulary, _STAND_IN_ROWS)
    exported.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    # Weights in a file of their own are mapped, not read, so only the vocabulary in use takes memory.
    onnx.save(exported, Path(folder, "model.onnx"), save_as_external_data=True, location="weights")
