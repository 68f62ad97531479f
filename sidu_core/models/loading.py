"""Load a Hugging Face sequence classifier, without remote code or unsafe pickles."""

from collections.abc import Iterator
from contextlib import contextmanager
from logging import CRITICAL
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from sidu_core.errors import SiduError, first_line
from sidu_core.models import sources
from sidu_core.models.devices import choose_device, free_bytes, is_out_of_memory
from sidu_core.models.model import Model


def load(name: str, device: str) -> Model:
    target = choose_device(device)
    folder = sources.locate(name)
    _check_fits(name, folder, target)
    try:
        with _quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            module, report = AutoModelForSequenceClassification.from_pretrained(
                folder,
                trust_remote_code=False,
                weights_only=True,
                dtype=torch.float32,
                output_loading_info=True,
            )
            if missing := sorted(report["missing_keys"]):
                # transformers fills these with random numbers, and the model would seem to work.
                raise SiduError(
                    f"model {name} has no trained classification head: "
                    f"its weights lack {missing[0]}"
                )
            return Model(name, module.to(target), tokenizer, sources.fingerprint(folder))
    except SiduError:
        raise
    except Exception as error:  # a damaged file can fail in any of a dozen parsers
        if is_out_of_memory(error):
            raise SiduError(f"model {name} does not fit in the memory of {target}") from error
        raise SiduError(f"model {name} could not be loaded: {first_line(error)}") from error


def _check_fits(name: str, folder: Path, device: torch.device) -> None:
    needed = sum(path.stat().st_size for path in sources.weight_files(folder))
    free = free_bytes(device)
    if needed > free:
        raise SiduError(
            f"model {name} does not fit in memory: it needs at least {needed / 1e9:.1f} GB "
            f"and {device} has {free / 1e9:.1f} GB free"
        )


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Its load report repeats, over many lines, what the errors above say in one."""
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
