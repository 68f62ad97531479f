"""Report which device is used and why, and how a model fares on it, for `sidu doctor`."""

import os
import shutil
from collections.abc import Iterator
from typing import TypeAlias

import torch

from sidu_core.errors import SiduError, first_line
from sidu_core.models.classifier import Classifier
from sidu_core.models.devices import available_devices, choose_device, free_bytes
from sidu_core.models.loading import load
from sidu_core.models.scorer import HALF_TOLERANCE
from sidu_core.models.settings import Settings

Finding: TypeAlias = tuple[str, str]

_TRIAL_SENTENCES = 64
_NO_DRIVER = "No NVIDIA driver was found (nvidia-smi is missing)."


def about_device(wanted: str) -> Iterator[Finding]:
    available = available_devices()
    if wanted.startswith("cuda") and "cuda:0" not in available:
        raise SiduError(f"device {wanted} is not available. {_why_no_cuda()}")
    device = choose_device(wanted)
    yield "Device", f"{device}: {available[str(device)]}"
    if wanted != "auto":
        yield "Why", f"It was asked for. Available: {', '.join(available)}."
    elif device.type == "cuda":
        yield "Why", f"It is the first CUDA device. Available: {', '.join(available)}."
    else:
        yield "Why", _why_no_cuda()
    try:
        torch.ones(8, 8, device=device).square().sum().item()
    except RuntimeError as error:
        raise SiduError(f"{device} is there but cannot compute: {first_line(error)}") from error
    yield "Free memory", f"{free_bytes(device) / 1e9:.1f} GB"
    if device.type == "cuda":
        major, minor = torch.cuda.get_device_capability(device)
        yield "CUDA", f"{torch.version.cuda}, compute capability {major}.{minor}"
        yield "Attention", _fused_kernels(device)


def about_model(name: str, device: str) -> Iterator[Finding]:
    model = load(name, device)
    network = model.network
    kind = "any number apply" if model.multi_label else "one applies"
    yield "Model", f"{name}, with {len(model.labels)} labels of which {kind}"
    yield "Window", f"{network.capacity:,} tokens at once"
    if network.is_direct:
        yield "Runs", "layer by layer, with no work spent on masked tokens"
    else:
        yield "Runs", "through transformers' own forward pass, which is slower"
    text = " ".join(f"Clause {n} of this trial is not a bad one." for n in range(_TRIAL_SENTENCES))
    prediction = Classifier(model, Settings(precision="float16")).predict(text)
    yield (
        "Speed",
        f"{prediction.token_count / prediction.seconds_per_pass:,.0f} tokens/s in float32",
    )
    verdict = "usable" if prediction.precision == "float16" else "not usable"
    moved = f"it moves log-odds by {prediction.half_error:.2g}, and {HALF_TOLERANCE} is allowed"
    yield "Half precision", f"{verdict}: {moved}"


def _why_no_cuda() -> str:
    has_driver = shutil.which("nvidia-smi") is not None
    if torch.version.cuda is None and torch.version.hip is None:
        advice = "An NVIDIA driver is installed: install a CUDA build of torch to use its GPU."
        return f"This build of torch has no CUDA. {advice if has_driver else _NO_DRIVER}"
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return f"CUDA_VISIBLE_DEVICES is set to '{visible}', which names no usable GPU."
    if has_driver:
        return (
            f"torch is built for CUDA {torch.version.cuda} and finds no GPU. "
            "Check that nvidia-smi lists one, and shows at least that CUDA version."
        )
    return f"torch is built for CUDA {torch.version.cuda}. {_NO_DRIVER}"


def _fused_kernels(device: torch.device) -> str:
    cuda = torch.backends.cuda
    found = []
    for precision in ("float32", "float16"):
        part = torch.zeros(1, 12, 128, 64, device=device, dtype=getattr(torch, precision))
        case = cuda.SDPAParams(part, part, part, None, 0.0, False, False)
        is_fused = cuda.can_use_flash_attention(case) or cuda.can_use_efficient_attention(case)
        found.append(f"{'fused' if is_fused else 'not fused'} in {precision}")
    return ", ".join(found)
