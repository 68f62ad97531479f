"""Fine-tune at one learning rate with transformers' Trainer, in a way that can be resumed."""

import json
import math
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from sidu_core.models.card import CurvePoint, Record
from sidu_core.models.head import Head
from sidu_core.networks.layer_steps import CHECKPOINT_ABOVE_TOKENS
from sidu_core.training.document_model import Item, label_loss, pooled_logits
from sidu_core.training.evaluation import decide, micro_f1
from sidu_core.training.presets import FineTuning

SECONDS_BETWEEN_CHECKPOINTS = 60.0
_SHARE_OF_TIME_FOR_CHECKPOINTS = 0.05
_SECONDS_BETWEEN_CURVES = 1.0
_WHOLE = "whole"  # an empty file that marks a checkpoint as completely written


class Outcome(Record):
    learning_rate: float
    curve: tuple[CurvePoint, ...]
    epochs: int  # that were trained
    best_epoch: int | None  # None if the loss was never a number
    rank: tuple[float, float]  # the best epoch's validation micro-F1, and then its loss, negated


@dataclass(frozen=True, kw_only=True)
class Task:
    """What all learning rates share."""

    train: list[Item]
    validation: list[Item]
    head: Head
    padding: int
    options: FineTuning
    device: torch.device
    half: bool
    seed: int

    @torch.no_grad()
    def logits(self, module: Any, items: Sequence[Item], between: Callable[[], None]) -> Tensor:
        was_training, size, parts = module.training, self.options.batch_size, []
        module.eval()
        for start in range(0, len(items), size):
            between()
            parts.append(
                pooled_logits(module, items[start : start + size], self.head, self.padding)
            )
        module.train(was_training)
        return torch.cat(parts).cpu()


def best_folder(folder: Path, epoch: int) -> Path:
    return folder / f"epoch-{epoch}"


def run_trial(
    task: Task,
    module: Any,
    learning_rate: float,
    folder: Path,
    report: Callable[[float, Outcome], None],
) -> Outcome:
    """Goes on from the folder's last checkpoint, and leaves the best epoch's weights in it."""
    options = task.options
    longest = max(len(window) for item in task.train for window in item.windows)
    wanted = {"auto": longest > CHECKPOINT_ABOVE_TOKENS, "on": True, "off": False}
    is_renamed = hasattr(TrainingArguments, "activation_checkpointing")  # in later releases
    checkpointing: dict[str, Any] = {
        "activation_checkpointing" if is_renamed else "gradient_checkpointing": (
            wanted[options.checkpointing] and module.supports_gradient_checkpointing
        )
    }
    arguments = _OneDevice(
        output_dir=str(folder),
        learning_rate=learning_rate,
        num_train_epochs=options.epochs,
        per_device_train_batch_size=options.batch_size,
        gradient_accumulation_steps=options.accumulation,
        weight_decay=options.weight_decay,
        warmup_steps=options.warmup,
        seed=task.seed,
        use_cpu=task.device.type == "cpu",
        fp16=task.half and task.device.type == "cuda",
        dataloader_pin_memory=False,
        remove_unused_columns=False,
        save_strategy="no",
        logging_steps=1,
        logging_nan_inf_filter=False,
        report_to="none",
        disable_tqdm=True,
        **checkpointing,
    )
    overseer = _Overseer(task, module, learning_rate, folder, report)
    trainer = _DocumentTrainer(
        module, arguments, lambda items: {"items": items}, task.train, callbacks=[overseer]
    )
    trainer.task = task
    trainer.remove_callback(PrinterCallback)
    whole = [marker.parent for marker in folder.glob(f"checkpoint-*/{_WHOLE}")]
    latest = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    trainer.train(resume_from_checkpoint=str(latest) if latest else None)
    return overseer.outcome(trainer.state.log_history)


class _OneDevice(TrainingArguments):
    @property
    def n_gpu(self) -> int:
        """With several GPUs the Trainer would multiply the batch size."""
        return min(int(super().n_gpu), 1)


class _DocumentTrainer(Trainer):
    task: Task
    loss_is_scaled_for_ga = False

    def compute_loss(self, model: Any, inputs: Any, *_more: Any, **_settings: Any) -> Tensor:
        items, head = inputs["items"], self.task.head
        return label_loss(pooled_logits(model, items, head, self.task.padding), items, head)


class _Overseer(TrainerCallback):
    """Validates, stops early and saves. What it knows is in the log, which checkpoints keep."""

    def __init__(
        self,
        task: Task,
        module: Any,
        learning_rate: float,
        folder: Path,
        report: Callable[[float, Outcome], None],
    ) -> None:
        self._task = task
        self._module = module
        self._learning_rate = learning_rate
        self._folder = folder
        self._report = report
        self._so_far, self._next_curve = self.outcome([]), 0.0
        self._saving_since = time.monotonic()
        self._next_checkpoint = self._saving_since + SECONDS_BETWEEN_CHECKPOINTS

    def outcome(self, log: Sequence[dict[str, Any]]) -> Outcome:
        curve = [
            CurvePoint(
                learning_rate=self._learning_rate, epoch=line["epoch"], split=split, loss=line[key]
            )
            for line in log
            for key, split in (("loss", "train"), ("val_loss", "val"))
            if math.isfinite(line.get(key, math.nan))
        ]
        epochs = [line for line in log if "val_loss" in line]
        ranks = {
            line["epoch"]: (line["val_f1"], -line["val_loss"])
            for line in epochs
            if math.isfinite(line["val_loss"])
        }
        best = max(ranks, key=ranks.__getitem__, default=None)
        return Outcome(
            learning_rate=self._learning_rate,
            curve=tuple(curve),
            epochs=len(epochs),
            best_epoch=best,
            rank=ranks.get(best, (-1.0, 0.0)),
        )

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._report_progress(state)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        epoch, into_next = divmod(state.global_step, state.max_steps // self._task.options.epochs)
        if not into_next:
            self._validate(state, epoch)
            best, patience = self.outcome(state.log_history).best_epoch, self._task.options.patience
            control.should_training_stop |= best is None or 0 < patience <= epoch - best
        self._saving_since = time.monotonic()
        is_due = self._saving_since >= self._next_checkpoint
        control.should_save = is_due and not control.should_training_stop

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if not control.should_save:  # a cancel must not cost the checkpoint that is due
            self._report_progress(state)

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        latest = self._folder / f"checkpoint-{state.global_step}"
        (latest / _WHOLE).touch()
        best = self.outcome(state.log_history).best_epoch
        tidy(self._folder, latest, best_folder(self._folder, best or 0))
        now = time.monotonic()
        pause = (now - self._saving_since) / _SHARE_OF_TIME_FOR_CHECKPOINTS
        self._next_checkpoint = now + max(SECONDS_BETWEEN_CHECKPOINTS, pause)
        self._report_progress(state)

    def _validate(self, state: Any, epoch: int) -> None:
        task = self._task
        logits = task.logits(self._module, task.validation, lambda: self._report_progress(state))
        truth = torch.stack([item.truth for item in task.validation]).bool().numpy()
        f1 = micro_f1(truth, decide(logits.numpy(), 0.5 if task.head.multi_label else None))
        loss = float(label_loss(logits, task.validation, task.head))
        state.log_history.append({"epoch": epoch, "val_loss": loss, "val_f1": f1})
        if self.outcome(state.log_history).best_epoch == epoch:
            self._module.save_pretrained(best_folder(self._folder, epoch))
            # The last checkpoint may still count on the epoch that was best when it was made.
            kept = [best_folder(self._folder, epoch), *self._folder.glob("checkpoint-*")]
            for marker in self._folder.glob(f"checkpoint-*/{_WHOLE}"):
                log = json.loads((marker.parent / "trainer_state.json").read_bytes())["log_history"]
                kept.append(best_folder(self._folder, self.outcome(log).best_epoch or 0))
            tidy(self._folder, *kept)

    def _report_progress(self, state: Any) -> None:
        if time.monotonic() >= self._next_curve:  # it takes longer the more steps there are
            self._so_far = self.outcome(state.log_history)
            self._next_curve = time.monotonic() + _SECONDS_BETWEEN_CURVES
        self._report(state.global_step / state.max_steps, self._so_far)


def tidy(folder: Path, *kept: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and path not in kept:
            shutil.rmtree(path)
