"""Real parts at a tiny size: files that fastText wrote, and randomly initialised transformers."""

import sys
from functools import cache

import fasttext
import pytest
import tokenizers
import torch
import transformers

from edgefs.cli import main
from edgefs.datasets import read_labelled
from edgefs.export.probe import PROBE
from edgefs.records import ReadOptions

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
CONFIGS = {
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
    "electra": SIZES | {"embedding_size": 16},
}


@pytest.fixture(scope="session")
def data():
    return read_labelled([PROBE], ReadOptions())


@pytest.fixture(scope="session")
def fasttext_files(data, tmp_path_factory):
    """A folder with words.bin and words.vec. Only the library's binary writes a .vec: this is its layout."""
    folder = tmp_path_factory.mktemp("fasttext")
    lines = [text.lower().replace("?", " ?").replace(",", " ,") for text in data.texts]
    (folder / "corpus.txt").write_text("\n".join([*lines, "zeppelin Año año\u00a0x"]), encoding="utf-8")
    options = {"dim": 16, "minCount": 1, "bucket": 2000, "epoch": 20, "t": 0.1, "thread": 1, "verbose": 0}
    model = fasttext.train_unsupervised(str(folder / "corpus.txt"), **options)
    model.save_model(str(folder / "words.bin"))
    rows = [f"{word} {' '.join(f'{x:.5g}' for x in model[word])} \n" for word in model.words]
    (folder / "words.vec").write_text(f"{len(rows)} 16\n{''.join(rows)}", encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def tiny_transformer(data, tmp_path_factory):
    """Gives a Hugging Face folder of the kind asked for."""
    library = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="[UNK]"))
    library.normalizer = tokenizers.normalizers.BertNormalizer()
    library.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    specials = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
    words = {word for text in data.texts for word, _ in library.pre_tokenizer.pre_tokenize_str(text.lower())}
    vocabulary = {token: index for index, token in enumerate([*specials, *sorted(words)])}
    library.model = tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]")
    library.post_processor = tokenizers.processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=library, mask_token="[MASK]")

    @cache
    def make(kind="bert"):
        folder = tmp_path_factory.mktemp(kind)
        shared = {"vocab_size": len(vocabulary), "max_position_embeddings": 40, "pad_token_id": 1}
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(kind, **CONFIGS.get(kind, SIZES), **shared)
        model = transformers.AutoModel.from_config(config)
        with torch.no_grad():  # Zero biases and unit norms would hide a mistake in an export.
            for weight in model.parameters():
                weight += 0.1 * torch.randn_like(weight)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture
def edgefs(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which has torch loaded. Gives its output, or else its error."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("edgefs.cli._tune_process", lambda: None)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["edgefs", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        assert bool(ended.value.code) == fails, ended.value.code
        return str(ended.value.code) if fails else "".join(capsys.readouterr())

    return run
