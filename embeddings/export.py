"""Export a model to int8 ONNX. Run as a process of its own, so that its caller never holds torch in memory.

Usage: python -m agent_memsearch.embeddings.export embedder|scorer MODEL FOLDER
"""

import io
import json
import sys
from pathlib import Path

import onnx
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from .quantise import quantise
from .torch_backend import load, prompts_of

# Longer than any local attention window, so that tracing keeps the window's mask.
_TRACED_TOKENS = 200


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


def export(role: str, name: str, folder: Path) -> None:
    if role == "embedder":
        model = load(SentenceTransformer, name, "cpu", attn_implementation="eager")
        prompts = prompts_of(model, name)
    else:
        model, prompts = load(CrossEncoder, name, "cpu", attn_implementation="eager"), {}
    ids = torch.full((2, _TRACED_TOKENS), 200)
    traced = io.BytesIO()
    axes = {0: "batch", 1: "tokens"}
    torch.onnx.export(
        _Unpadded(model).eval(),
        (ids, torch.zeros_like(ids)),
        traced,  # pyright: ignore[reportArgumentType]
        input_names=["ids", "types"],
        dynamic_axes={"ids": axes, "types": axes},
        opset_version=17,
        dynamo=False,
    )
    exported = onnx.load_from_string(traced.getvalue())
    quantise(exported.graph)
    exported.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    # Weights in a file of their own are mapped, not read, so only the vocabulary in use takes memory.
    onnx.save(exported, folder / "model.onnx", save_as_external_data=True, location="weights")
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "export.json").write_text(json.dumps({"max_tokens": model.max_seq_length, "prompts": prompts}))


if __name__ == "__main__":
    export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
