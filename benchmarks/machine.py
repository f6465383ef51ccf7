"""What a result records of where it was measured."""

import os
import platform
import subprocess
from pathlib import Path
from typing import Any

import torch


def hardware() -> dict[str, Any]:
    features = torch.cpu.get_capabilities()
    return {
        "cpu": features.get("cpu_name") or platform.machine(),
        "instructions": [name for name in ("avx2", "avx512_vnni", "avx512_bf16", "amx_bf16") if features.get(name)],
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "torch": torch.__version__,
        "preloaded": Path(os.environ.get("LD_PRELOAD", "")).name or None,  # such as a faster malloc
    }


def commit() -> str:
    command = ["git", "describe", "--always", "--dirty"]
    return subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True).stdout.strip()
