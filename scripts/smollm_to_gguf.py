"""Download SmolLM2-135M-Instruct and write it in llama.cpp's format.

llama.cpp's own converter needs torch. This one knows a single model, and needs only gguf,
huggingface_hub and numpy.

python scripts/smollm_to_gguf.py OUT.gguf
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
Json = dict[str, Any]


def convert(folder: Path, destination: Path) -> None:
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(destination, "llama")
    add_architecture(writer, config)
    add_tokenizer(writer, config, tokenizer)
    writer.add_chat_template(chat["chat_template"])
    add_weights(writer, config, folder / "model.safetensors")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in range(len(ids))]
    )
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer: gguf.GGUFWriter, config: Json, file: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotary_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in read_tensors(file):
        if heads := rotary_heads.get(name.split(".")[-2]):  # llama.cpp wants each head's halves interleaved
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(
            names.get_name(name, try_suffixes=(".weight",)),
            tensor.astype(np.float16) if tensor.ndim > 1 else tensor,
        )


def read_tensors(file: Path) -> Iterator[tuple[str, np.ndarray]]:
    """A safetensors file is an 8-byte length, a JSON header of that length, and then the data."""
    content = np.memmap(file, np.uint8, "r")
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:data_start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        start, end = entry["data_offsets"]
        # numpy has no bfloat16, which is the upper half of a float32.
        halves = content[data_start + start : data_start + end].view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as download:
        snapshot_download(MODEL, local_dir=download, allow_patterns=["*.json", "model.safetensors"])
        convert(Path(download), Path(sys.argv[1]))
