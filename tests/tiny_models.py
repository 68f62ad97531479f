"""Real architectures and real kinds of tokenizer, made tiny, with seeded random weights."""

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModelForSequenceClassification, PreTrainedTokenizerFast

WINDOW = 48
REVIEW = (
    "The film starts well, and the music is good. Then the plot falls apart. "
    "It is not good, and the acting is dull.\n\n"
    "I liked the long scene by the sea. Nothing else stays with me. "
    "The ending is slow and the jokes are old. My friend fell asleep twice. "
    "Do not pay for this one, unless it rains all day."
)
SHORT = "The music is good, but the plot is not good. I left early."
ENCODERS = ("bert", "roberta", "distilbert", "xlm-roberta", "longformer", "modernbert")

_SPECIALS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
_BERT_SPECIALS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
_ALPHABET = [chr(code) for code in range(33, 127)]
_WORDS = sorted(set(f"{REVIEW} {SHORT}".replace(".", " ").replace(",", " ").split()))
_SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
_CONFIGS = {
    "bert": {"intermediate_size": 32},
    "distilbert": {"hidden_dim": 32},
    "roberta": {"intermediate_size": 32, "max_position_embeddings": WINDOW + 2},
    "xlm-roberta": {"intermediate_size": 32, "max_position_embeddings": WINDOW + 2},
    "longformer": {"intermediate_size": 32, "max_position_embeddings": WINDOW + 2}
    | {"attention_window": 8},
    "modernbert": {"intermediate_size": 32, "local_attention": 8, "classifier_pooling": "mean"}
    | {"num_hidden_layers": 3, "global_attn_every_n_layers": 2, "initializer_cutoff_factor": 9.0}
    | {"bos_token_id": 0, "cls_token_id": 0, "eos_token_id": 2, "sep_token_id": 2},
    "albert": {"intermediate_size": 32, "embedding_size": 8},
    "deberta-v2": {"intermediate_size": 32, "pooler_hidden_size": 16, "relative_attention": True},
    "electra": {"intermediate_size": 32, "embedding_size": 8},
    "gpt2": {"pad_token_id": None, "bos_token_id": 0, "eos_token_id": 2},
    "bart": {"decoder_layers": 1, "decoder_attention_heads": 2, "init_std": 0.3}
    | {"encoder_ffn_dim": 32, "decoder_ffn_dim": 32},
}


def _word_piece():
    pieces = [*_BERT_SPECIALS, *_ALPHABET, *(f"##{c}" for c in _ALPHABET), *map(str.lower, _WORDS)]
    vocabulary = {piece: index for index, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer, _BERT_SPECIALS


def _byte_level():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=500, special_tokens=_SPECIALS, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([REVIEW, SHORT, "(see it). (or not)."], trainer)
    return tokenizer, _SPECIALS


def _sentence_piece():
    pieces = [(piece, 0.0) for piece in _SPECIALS] + [(f"▁{word}", -2.0) for word in _WORDS]
    tokenizer = Tokenizer(models.Unigram(pieces + [(c, -5.0) for c in ["▁", *_ALPHABET]], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    return tokenizer, _SPECIALS


def _tokenizer(kind):
    makers = dict.fromkeys(("xlm-roberta", "longformer"), _sentence_piece) | dict.fromkeys(
        ("roberta", "modernbert", "gpt2", "bart"), _byte_level
    )
    backend, (first, pad, last, unknown, mask) = makers.get(kind, _word_piece)()
    if kind == "gpt2":
        return PreTrainedTokenizerFast(tokenizer_object=backend, eos_token=last)
    backend.post_processor = processors.TemplateProcessing(
        single=f"{first} $A {last}", special_tokens=[(first, 0), (last, 2)]
    )
    names = {"cls_token": first, "pad_token": pad, "sep_token": last, "unk_token": unknown}
    return PreTrainedTokenizerFast(tokenizer_object=backend, mask_token=mask, **names)


def save_tiny_model(folder, kind="bert", labels=("NEGATIVE", "POSITIVE"), seed=0, **settings):
    """Its tokenizer declares no maximum length, as many real ones do not."""
    tokenizer = _tokenizer(kind)
    settings = {name: list(v) if isinstance(v, tuple) else v for name, v in settings.items()}
    defaults = _SIZES | {"max_position_embeddings": WINDOW, "pad_token_id": 1}
    defaults["initializer_range"] = 0.3
    config = AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        id2label=dict(enumerate(labels)),
        **defaults | _CONFIGS[kind] | settings,
    )
    torch.manual_seed(seed)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
