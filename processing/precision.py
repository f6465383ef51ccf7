"""Which number format the hardware runs natively."""

import torch


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32, so being able to run it is not enough."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
