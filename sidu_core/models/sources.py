"""Find a model's files, by built-in name, folder or Hugging Face name. Loads no torch."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sidu_core.errors import DownloadError, SiduError, first_line
from sidu_core.models.card import CARD_FILE, ENCODER_FOLDER, HEAD_FILE, Encoder, read_card
from sidu_core.models.transfers import progress_class
from sidu_core.networks.sentence_pooling import SentencePooling

BUILT_IN = {
    "sentiment": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "contracts": str(Path(__file__).resolve().parents[1] / "built_in" / "contracts"),
}

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in order of preference
_TOKENIZER = ("tokenizer.json", "vocab.txt", "vocab.json", "merges.txt", "*.model")
_SETTINGS = ("config.json", "tokenizer_config.json", "*_tokens*.json", "*.index.json")
_POOLING = "1_Pooling/config.json"  # of a sentence-transformers model


def locate(name: str) -> Path:
    """The folder that holds a classifier. What it needs is downloaded if need be."""
    folder = local_folder(name)
    if folder and (encoder := _encoder_name(folder)):
        if not (folder / HEAD_FILE).is_file():
            raise SiduError(f"model {name} has no weights ({HEAD_FILE})")
        locate_base(encoder)
        return folder
    return _locate(name, _check_classifier)


def locate_base(name: str) -> Path:
    """The folder of a pretrained model, which needs no classification head."""
    folder = local_folder(name)
    if folder and (encoder := _encoder_name(folder)):
        raise SiduError(f"{name} is a passage classifier; name its encoder instead, {encoder}")
    return _locate(name, _read_config)


def is_at_hand(name: str) -> bool:
    """Whether locating it would need no download."""
    folder = _folder_at_hand(name)
    try:
        encoder = _encoder_name(folder) if folder else None
    except SiduError:
        return True  # loading it says what is wrong
    return folder is not None and (encoder is None or _folder_at_hand(encoder) is not None)


def is_path(name: str) -> bool:
    name = BUILT_IN.get(name, name)
    # Unlike pathlib's, the functions of os.path take any name without raising.
    return name.startswith(("/", ".", "~")) or "\\" in name or os.path.exists(name)  # noqa: PTH110


def could_be_on_the_hub(name: str) -> bool:
    """Whether Hugging Face allows such a name, which may have no space, for example."""
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    try:
        validate_repo_id(name)
    except ValueError:
        return False
    return True


def local_folder(name: str) -> Path | None:
    source = BUILT_IN.get(name, name)
    if is_path(name):
        return Path(os.path.expanduser(source)).resolve()  # noqa: PTH111
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(source, "config.json")
    except (ValueError, OSError):
        return None
    return Path(config).parent if isinstance(config, str) else None


def encoder_of(folder: Path, encoder: Encoder) -> str:
    """A passage classifier's own copy of its encoder, or else the encoder's Hugging Face name."""
    return str(folder / ENCODER_FOLDER) if (folder / ENCODER_FOLDER).is_dir() else encoder.name


def sentence_pooling(folder: Path) -> SentencePooling:
    try:
        config = json.loads((folder / _POOLING).read_bytes())
        is_first = config.get("pooling_mode_cls_token") or config.get("pooling_mode") == "cls"
    except (OSError, ValueError, AttributeError):
        return "mean"
    return "cls" if is_first else "mean"


def weight_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in _weight_files(folder))


def model_files(folder: Path) -> list[Path]:
    own = (CARD_FILE, HEAD_FILE) if (folder / HEAD_FILE).is_file() else ()
    return _weight_files(folder) + _matching(folder, _TOKENIZER + _SETTINGS + own)


def fingerprint(folder: Path) -> str:
    """A hash of the weights, the configuration and the tokenizer."""
    return _hash(model_files(folder))


def weights_hash(folder: Path) -> str:
    return _hash(_weight_files(folder))


def stamp(name: str) -> str:
    """Changes whenever the model's local files do, and is much cheaper than `fingerprint`."""
    folder = local_folder(name)
    files = model_files(folder) if folder else []
    listing = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def _locate(name: str, check: Callable[[str, Path], object]) -> Path:
    folder = _folder_at_hand(name) or _download(name, check)
    check(name, folder / "config.json")
    if not _weight_files(folder):
        raise SiduError(f"model {name} has no weights (model.safetensors)")
    if not _matching(folder, _TOKENIZER):
        raise SiduError(f"model {name} has no tokenizer files; save the tokenizer beside it")
    return folder


def _encoder_name(folder: Path) -> str | None:
    card = read_card(folder)
    return encoder_of(folder, card.encoder) if card and card.encoder else None


def _folder_at_hand(name: str) -> Path | None:
    folder = local_folder(name)
    return folder if folder and (is_path(name) or _is_complete(folder)) else None


def _is_complete(folder: Path) -> bool:
    """Weights are downloaded last, so once they are all there the rest is too."""
    present = {path.name for path in _weight_files(folder)}
    shard_counts = {name.rpartition("-of-")[2].split(".")[0] for name in present if "-of-" in name}
    all_shards = all(count.isdigit() and int(count) == len(present) for count in shard_counts)
    return bool(present and all_shards and _matching(folder, _TOKENIZER))


def _download(name: str, check: Callable[[str, Path], object]) -> Path:
    """`check` can refuse the model before its weights are fetched."""
    from huggingface_hub import hf_hub_download, list_repo_files

    repository = BUILT_IN.get(name, name)
    try:
        config = Path(hf_hub_download(repository, "config.json"))
        check(name, config)
        listing = list_repo_files(repository)
        files = [Path(file) for file in listing if "/" not in file]
        weights = next(
            (found for kind in _WEIGHTS if (found := [f.name for f in files if f.match(kind)])), []
        )
        small = [f.name for f in files if any(map(f.match, _TOKENIZER + _SETTINGS))]
        for file in ([_POOLING] if _POOLING in listing else []) + small + weights:
            hf_hub_download(repository, file, tqdm_class=progress_class())
    except SiduError:
        raise
    except Exception as error:  # the hub client raises its HTTP library's errors as they come
        # Its words for an unreachable or unknown model are about its own cache.
        detail = "" if isinstance(error, FileNotFoundError) else f" ({first_line(error)})"
        raise DownloadError(
            f"model {name} is not a folder and could not be downloaded from Hugging Face; "
            f"check the name and the connection{detail}"
        ) from error
    return config.parent


def _read_config(name: str, path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(path.read_bytes())}
    except OSError as error:
        raise SiduError(f"model {name} is not a folder with a config.json") from error
    except (ValueError, TypeError) as error:
        raise SiduError(f"model {name} has a damaged config.json") from error


def _check_classifier(name: str, path: Path) -> None:
    config = _read_config(name, path)
    architectures = config.get("architectures") or []
    if architectures and not any("SequenceClassification" in kind for kind in architectures):
        raise SiduError(
            f"model {name} has no trained classification head (it is a {architectures[0]}); "
            "choose one that was fine-tuned to classify text, or train one from it"
        )
    if config.get("problem_type") == "regression":
        raise SiduError(f"model {name} predicts a number, not a label")


def _weight_files(folder: Path) -> list[Path]:
    return next((found for pattern in _WEIGHTS if (found := _matching(folder, (pattern,)))), [])


def _matching(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def _hash(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()
