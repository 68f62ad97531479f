"""Run the large matrix products in half precision. Weights, sums and heads stay float32."""

from contextlib import AbstractContextManager, nullcontext

import torch


def computing_in(device: torch.device, *, half: bool) -> AbstractContextManager[object]:
    if not torch.amp.autocast_mode.is_autocast_available(device.type):
        return nullcontext()
    context: AbstractContextManager[object] = torch.autocast(device.type, torch.float16, half)
    return context
