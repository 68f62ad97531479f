"""Choose the device that a model runs on, and know its memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
import torch

from sidu_core.errors import SiduError


def available_devices() -> dict[str, str]:
    """Names and descriptions, best first."""
    found = {
        f"cuda:{index}": f"{torch.cuda.get_device_name(index)} (CUDA {index})"
        for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    }
    if torch.backends.mps.is_available():
        found["mps"] = "Apple GPU (MPS)"
    threads = torch.get_num_threads()
    return found | {"cpu": f"CPU, {threads} thread{'s' if threads > 1 else ''}"}


def choose_device(wanted: str) -> torch.device:
    available = available_devices()
    name = {"auto": next(iter(available)), "cuda": "cuda:0"}.get(wanted, wanted)
    if name not in available:
        raise SiduError(f"device {wanted} is not available; choose auto or {', '.join(available)}")
    return torch.device(name)


def free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        held_unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + held_unused
    available = psutil.virtual_memory().available
    try:
        # In a container the host's figure says nothing: the kernel kills at this limit.
        limit = int(Path("/sys/fs/cgroup/memory.max").read_text())
    except (OSError, ValueError):
        return available
    return min(available, limit - psutil.Process().memory_info().rss)


@contextmanager
def without_cudnn_attention() -> Iterator[None]:
    """cuDNN makes a plan for each new shape, and nearly every batch here has a new one."""
    was_enabled = torch.backends.cuda.cudnn_sdp_enabled()
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        yield
    finally:
        torch.backends.cuda.enable_cudnn_sdp(was_enabled)


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an error class for it; the CPU and MPS allocators raise RuntimeError.
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        words in str(error).lower() for words in ("out of memory", "allocate memory")
    )
