"""Two real processes on loopback, started as the docs say."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from builders import HARD, ROOT, write_jsonl
from safetensors.torch import load_file

from triple_extraction import extract_rows, load_pipeline

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")


def launch(*arguments, processes=2):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = "-m accelerate.commands.launch --multi_gpu --num_processes 2"
    launcher += f" --main_process_ip 127.0.0.1 --main_process_port {port}"
    paths = os.pathsep.join(filter(None, [str(ROOT / "tests"), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "PYTHONPATH": paths}
    command = [sys.executable, *(launcher.split() if processes > 1 else []), *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr[-4000:]


@pytest.fixture(scope="module")
def runs(fitted, tmp_path_factory):
    folders = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("two")
    for processes, folder in enumerate(folders, 1):
        launch(Path(__file__).with_name("two_processes.py"), folder, fitted(), fitted("aarel"), processes=processes)
    return folders


@pytest.mark.parametrize("rank", [0, 1])
def test_gradients_and_scores_are_those_of_one_process(runs, rank):
    alone, shared = torch.load(runs[0] / "results-0.pt"), torch.load(runs[1] / f"results-{rank}.pt")
    for (gradients, recall), (shared_gradients, shared_recall) in zip(alone, shared, strict=True):
        assert max(gradient.abs().max() for gradient in gradients.values()) > 0.1
        torch.testing.assert_close(shared_gradients, gradients, atol=1e-4, rtol=1e-3)
        gold = sum(len(row["triples"]) for row in HARD)
        assert shared_recall == recall == gold / (gold + 2)


def test_one_process_writes_and_a_resumed_run_ends_as_an_unbroken_one(runs):
    assert [json.loads((runs[1] / f"writes-{rank}.json").read_text()) for rank in (0, 1)] == [2, 0]
    unbroken, resumed = (load_file(runs[1] / name / "model.safetensors") for name in ("unbroken", "resumed"))
    torch.testing.assert_close(resumed, unbroken)


def test_sharded_extraction_resumes_and_equals_one_process(fitted, tmp_path):
    rows = [{"id": n, "text": " ".join([row["text"]] * (n % 4))} for n, row in enumerate(HARD * 5)]
    expected = list(extract_rows(load_pipeline(fitted(), dtype="float32"), rows))
    output = write_jsonl(tmp_path / "out.jsonl", expected[:4])
    options = ["--model", fitted(), "--output", output, "--resume", "--device", "cpu", "--dtype", "float32"]
    launch("-m", "triple_extraction_cli", "extract", write_jsonl(tmp_path / "in.jsonl", rows), *options)
    for row in expected:
        for triple in row["triples"]:
            triple["score"] = pytest.approx(triple["score"], abs=1e-4)
    assert [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()] == expected
