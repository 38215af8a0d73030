#!/usr/bin/env bash
# Run a command beside a real model server: llama.cpp with SmolLM2-135M-Instruct, on loopback.
#
#   scripts/llama.sh COMMAND...
#
# The command finds the server in LLAMA_URL and its key in LLAMA_KEY. The first run needs micromamba,
# and installs about 1.2 GB into .llama.
set -euo pipefail

scripts="$(cd "$(dirname "$0")" && pwd)"
folder="$(dirname "$scripts")/.llama"
python="${PYTHON:-python3}"

fail() {
  echo "llama.sh: $1" >&2
  exit 1
}

install_server() {
  command -v micromamba >/dev/null || fail "micromamba is needed to install llama.cpp from conda-forge."
  rm -rf "$folder/server"
  micromamba create --yes --quiet --prefix "$folder/server" --override-channels --channel conda-forge \
    'llama.cpp=*=cpu*'
  touch "$folder/server/installed"
}

install_model() {
  "$python" -m venv "$folder/converter"
  "$folder/converter/bin/pip" install --quiet --disable-pip-version-check gguf huggingface_hub numpy
  "$folder/converter/bin/python" "$scripts/smollm_to_gguf.py" "$folder/model.partial"
  mv "$folder/model.partial" "$folder/model.gguf"
  rm -rf "$folder/converter"
}

free_port() {
  "$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

is_ready() {
  no_proxy=127.0.0.1 "$python" -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1], timeout=5)' \
    "$LLAMA_URL/health" 2>/dev/null
}

[ $# -gt 0 ] || fail "give the command to run, as in: scripts/llama.sh pytest -m llama"
mkdir -p "$folder"
[ -e "$folder/server/installed" ] || install_server
[ -e "$folder/model.gguf" ] || install_model

port="$(free_port)"
export LLAMA_URL="http://127.0.0.1:$port" LLAMA_KEY="only-for-tests"
# A small context keeps a rambling reply short, and is easy to overflow on purpose.
"$folder/server/bin/llama-server" --model "$folder/model.gguf" --host 127.0.0.1 --port "$port" \
  --api-key "$LLAMA_KEY" --offline --no-ui --ctx-size 2048 --parallel 1 --threads 1 --temp 0 \
  >"$folder/server.log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true' EXIT

give_up=$((SECONDS + 120))
until is_ready; do
  kill -0 "$server" 2>/dev/null && [ "$SECONDS" -lt "$give_up" ] ||
    fail "the server did not start; see $folder/server.log."
  sleep 0.5
done

"$@"
