"""Run the OpenAI and Anthropic adapters against a real third-party server: llama.cpp's llama-server.

    python benchmarks/llama_server.py WEIGHTS.gguf [--server PATH] [--threads N]

If WEIGHTS.gguf is missing, it is made from the embedded model's weights, which needs `pip install gguf`.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from huggingface_hub import snapshot_download

from glassloop.agent import Agent, Limits
from glassloop.agent.providers.local.worker import MODEL_FILE_SUFFIXES
from glassloop.agent.providers.vendors import EMBEDDED_SPEC

CONTEXT = 512  # short enough to cut a story off, whatever output limit the request names
LIMITS = Limits(steps=3, stall_seconds=600, seconds=1800)
SYSTEM = "Answer briefly."
# The model's own template ignores tools. This one asks for calls in the form that the model was trained on.
TEMPLATE = r"""
{%- for message in messages -%}
  {{- '<|im_start|>' + ('user' if message.role == 'tool' else message.role) + '\n' -}}
  {%- if message.role == 'tool' -%}
    {{- 'Result: ' + message.content + '\nUse it to answer in plain words. Call no more tools.' -}}
  {%- else -%}
    {{- message.content or '' -}}
  {%- endif -%}
  {%- if loop.first and tools -%}
    {{- '\nYou have access to the following tools:\n<tools>' + (tools | tojson) + '</tools>\n' -}}
    {{- 'The output MUST strictly adhere to the following format:\n' -}}
    {{- '<tool_call>[{"name": "func_name1", "arguments": {"argument1": "value1"}}]</tool_call>' -}}
  {%- endif -%}
  {%- for call in message.tool_calls or [] -%}
    {{- '<tool_call>[' if loop.first else ', ' -}}
    {{- '{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}' -}}
    {{- ']</tool_call>' if loop.last else '' -}}
  {%- endfor -%}
  {{- '<|im_end|>\n' -}}
{%- endfor -%}
{{- '<|im_start|>assistant\n' if add_generation_prompt else '' -}}
""".strip()


def get_weather(city: str) -> str:
    """Get today's weather in a city."""
    return f"It is 17 degrees in {city}."


def convert(target):
    """SmolLM2's bfloat16 safetensors, as a Q8_0 GGUF file."""
    import gguf
    import numpy

    patterns = [f"*{suffix}" for suffix in MODEL_FILE_SUFFIXES]
    folder = Path(snapshot_download(EMBEDDED_SPEC.removeprefix("local:"), allow_patterns=patterns))
    config = json.loads((folder / "config.json").read_bytes())
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids, control = tokenizer["model"]["vocab"], {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in control else "NORMAL"] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names, q8 = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
        for name, tensor in tensors.items():
            values = gguf.dequantize(numpy.array(tensor.mmap_bytes()), gguf.GGMLQuantizationType.BF16)
            values = values.reshape(tensor.shape)
            if "q_proj" in name or "k_proj" in name:  # llama.cpp pairs the two halves of each rotary head
                values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            renamed = names.get_name(name, try_suffixes=[".weight"])
            if values.ndim == 1:
                writer.add_tensor(renamed, values)
            else:
                writer.add_tensor(renamed, gguf.quantize(values, q8), raw_dtype=q8)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def serving(program, weights, threads):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c {CONTEXT} -np 1 -t {threads} --temp 0 -n 60 -fa off -lv 1"
    command = [program, "-m", weights, "--jinja", "--chat-template", TEMPLATE, *options.split()]
    server, url = subprocess.Popen(command), f"http://127.0.0.1:{port}"
    try:
        while server.poll() is None:
            with suppress(OSError), urlopen(f"{url}/health"):
                break
            time.sleep(0.5)
        else:
            sys.exit("llama-server did not start.")
        yield url
    finally:
        server.terminate()
        server.wait()


def checks(spec):
    """Each check's name, whether it held, and the run that it is about."""
    agent = Agent(spec, [get_weather], system=SYSTEM, limits=LIMITS)
    run = agent.ask_sync("What is the weather in Oslo today?")
    results = [event.status for event in run.log.events if event.type == "tool_result"]
    yield "calls a tool, and answers from its result", results == ["ok"] and "17" in run.text, run
    usage = [event.usage for event in run.log.events if event.type == "reply"]
    yield "reports usage", bool(usage) and all(each.input and each.output for each in usage), run
    plain = Agent(spec, system=SYSTEM, limits=LIMITS)
    run = plain.ask_sync("Which city did I ask about?", run.log)
    yield "follows up on a history with calls", "Oslo" in run.text, run
    run = plain.ask_sync("Write a long story about a fox.")
    yield "says when an answer is cut off", "cut off" in run.detail, run
    run = plain.ask_sync("word " * 2 * CONTEXT)
    yield "says when a prompt is too long", "too long" in run.detail, run


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("weights", type=Path)
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if not options.weights.exists():
        convert(options.weights)
    failed = False
    with serving(options.server, options.weights, options.threads) as url:
        os.environ.update(OPENAI_BASE_URL=f"{url}/v1", ANTHROPIC_BASE_URL=url)
        os.environ.update(OPENAI_API_KEY="none", ANTHROPIC_API_KEY="none")
        for spec in ("openai:smollm2", "anthropic:smollm2"):
            for name, held, run in checks(spec):
                failed |= not held
                print(f"{'ok' if held else 'FAILED':<7}{spec} {name}: {run.detail or run.text!a}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
