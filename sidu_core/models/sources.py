"""Find a model's files, by built-in name, folder or Hugging Face name. Loads no torch."""

import hashlib
import json
import os
from pathlib import Path

from sidu_core.errors import SiduError, first_line

BUILT_IN = {"sentiment": "distilbert/distilbert-base-uncased-finetuned-sst-2-english"}

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference
_TOKENIZER = ("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "*.model")
_SETTINGS = ("config.json", "tokenizer_config.json", "*_tokens*.json", "*.index.json")


def locate(name: str) -> Path:
    """The folder that holds the model, downloaded if need be."""
    folder = _folder_at_hand(name) or _download(name)
    _check_config(name, folder / "config.json")
    if not weight_files(folder):
        raise SiduError(f"model {name} has no weights (model.safetensors)")
    if not _matching(folder, _TOKENIZER):
        raise SiduError(f"model {name} has no tokenizer files; save the tokenizer beside it")
    return folder


def is_at_hand(name: str) -> bool:
    """Whether `locate` would need no download."""
    return _folder_at_hand(name) is not None


def weight_files(folder: Path) -> list[Path]:
    return next((found for pattern in _WEIGHTS if (found := _matching(folder, (pattern,)))), [])


def fingerprint(folder: Path) -> str:
    """A hash of the weights, the configuration and the tokenizer."""
    digest = hashlib.sha256()
    for path in _model_files(folder):
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def stamp(name: str) -> str:
    """Changes whenever the model's local files do, and is much cheaper than `fingerprint`."""
    folder = _local_folder(name)
    files = _model_files(folder) if folder else []
    listing = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def _is_path(name: str) -> bool:
    if name in BUILT_IN:
        return False
    return name.startswith(("/", ".", "~")) or "\\" in name or os.path.exists(name)  # noqa: PTH110


def _folder_at_hand(name: str) -> Path | None:
    folder = _local_folder(name)
    return folder if folder and (_is_path(name) or _is_complete(folder)) else None


def _local_folder(name: str) -> Path | None:
    if _is_path(name):
        return Path(os.path.expanduser(name)).resolve()  # noqa: PTH111
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(BUILT_IN.get(name, name), "config.json")
    except (ValueError, OSError):
        return None
    return Path(config).parent if isinstance(config, str) else None


def _is_complete(folder: Path) -> bool:
    """Weights are downloaded last, so once they are all there the rest is too."""
    present = {path.name for path in weight_files(folder)}
    shard_counts = {name.rpartition("-of-")[2].split(".")[0] for name in present if "-of-" in name}
    all_shards = all(count.isdigit() and int(count) == len(present) for count in shard_counts)
    return bool(present and all_shards and _matching(folder, _TOKENIZER))


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    repository = BUILT_IN.get(name, name)
    try:
        config = Path(hf_hub_download(repository, "config.json"))
        _check_config(name, config)
        files = [Path(file) for file in list_repo_files(repository) if "/" not in file]
        weights = next(
            (found for kind in _WEIGHTS if (found := [f for f in files if f.match(kind)])), []
        )
        small = [f for f in files if any(map(f.match, _TOKENIZER + _SETTINGS))]
        for file in small + weights:
            hf_hub_download(repository, file.name)
    except SiduError:
        raise
    except Exception as error:  # the hub client raises its HTTP library's errors as they come
        # Its words for an unreachable or unknown model are about its own cache.
        detail = "" if isinstance(error, FileNotFoundError) else f" ({first_line(error)})"
        raise SiduError(
            f"model {name} is not a folder and could not be downloaded from Hugging Face; "
            f"check the name and the connection{detail}"
        ) from error
    return config.parent


def _check_config(name: str, path: Path) -> None:
    """Refuse what is no classifier before its weights are fetched or read."""
    try:
        config = json.loads(path.read_bytes())
        architectures = config.get("architectures") or []
    except OSError as error:
        raise SiduError(f"model {name} is not a folder with a config.json") from error
    except (ValueError, AttributeError) as error:
        raise SiduError(f"model {name} has a damaged config.json") from error
    if architectures and not any("SequenceClassification" in kind for kind in architectures):
        raise SiduError(
            f"model {name} has no trained classification head (it is a {architectures[0]}); "
            "choose one that was fine-tuned to classify text"
        )
    if config.get("problem_type") == "regression":
        raise SiduError(f"model {name} predicts a number, not a label")


def _model_files(folder: Path) -> list[Path]:
    return weight_files(folder) + _matching(folder, _TOKENIZER + _SETTINGS)


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})
