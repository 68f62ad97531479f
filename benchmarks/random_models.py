"""Real architectures at full size with seeded random weights, for hosts without a network."""

from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

from benchmarks.texts import long_text

# Beyond these, transformers' defaults are each architecture's base size.
ARCHITECTURES = {
    "distilbert": {},
    "bert": {},
    "longformer": {"max_position_embeddings": 16_386, "attention_window": 512},
    "modernbert": {"classifier_pooling": "mean"},
}
_SPECIALS = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}


def save_random_model(kind: str, folder: Path, **settings: float) -> Path:
    backend = Tokenizer(models.WordPiece(unk_token="<unk>"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(special_tokens=[*_SPECIALS.values()], show_progress=False)
    backend.train_from_iterator([long_text(20_000)], trainer)
    backend.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    PreTrainedTokenizerFast(tokenizer_object=backend, **_SPECIALS).save_pretrained(folder / kind)
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, pad_token_id=1, **ARCHITECTURES[kind] | settings)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder / kind)
    return folder / kind
