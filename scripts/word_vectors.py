"""Make the word bots' vectors, app/content/data/LANG/vectors.bin. docs/developing/content.md gives the method.

It needs PyTorch, Transformers and NumPy, which Parlour itself does not, so run it in an environment of its own:

    python -m venv build/vectors && build/vectors/bin/pip install -e . torch transformers numpy
    build/vectors/bin/python scripts/word_vectors.py build/embeddings
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import simplemma
import wordfreq

from app.content import builtin, related_words
from app.content.languages import LANGUAGES
from app.engine.vocabulary import WordFacts, WordVectors

ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
COMMON_WORDS = 26_000
KEPT_AS_WRITTEN = 3_000  # a lemmatiser takes many everyday nouns for forms of verbs
KEPT_IF_UNKNOWN = 20_000  # so that well-known names are in
DIMENSIONS = 384  # kept of each model
BITS = 2 * DIMENSIONS
WHITENING = 0.5  # from 0, which leaves each direction's spread as it is, to 1, which makes them equal
TRANSLATIONS, SHARPNESS = 8, 15  # how many English words stand for a foreign one, and how much the nearest leads
MULTILINGUAL_WEIGHT = 0.6
ASSOCIATIONS_WEIGHT = 0.8
BATCH = 128

Matrix = np.ndarray


def tables(language: str) -> tuple[WordFacts, ...]:
    return (*builtin.word_facts(language), *related_words.wider_words(language))


def word_list(language: str) -> list[str]:
    """List the commonest words in their dictionary forms, and then every other word of the deck and the table."""
    words: dict[str, None] = {}
    for rank, word in enumerate(wordfreq.top_n_list(language, 5 * COMMON_WORDS)):
        if len(words) >= COMMON_WORDS:
            break
        if not word.isalpha() or len(word) < 2:
            continue
        if rank < KEPT_AS_WRITTEN:
            words[word] = None
        if rank < KEPT_IF_UNKNOWN or simplemma.is_known(word, language):
            lemma = simplemma.lemmatize(word, language).lower()
            words[lemma if lemma.isalpha() else word] = None
    return list(words | {word: None for facts in tables(language) for word in (facts.word, *facts.associations)})


def run_model(name: str, words: Sequence[str]) -> Iterator[tuple[str, Matrix]]:
    """Embed words in batches of one length, which need no padding. Weights of 8 bits make it quick on one core."""
    import torch
    from torch.ao import quantization
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    layers = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
    model = quantization.quantize_dynamic(AutoModel.from_pretrained(name).eval(), layers)
    tokens = dict(zip(words, AutoTokenizer.from_pretrained(name)(list(words))["input_ids"], strict=True))
    for _, group in groupby(sorted(words, key=lambda word: len(tokens[word])), lambda word: len(tokens[word])):
        alike = list(group)
        for start in range(0, len(alike), BATCH):
            batch = alike[start : start + BATCH]
            with torch.inference_mode():
                states = model(input_ids=torch.tensor([tokens[word] for word in batch])).last_hidden_state
            yield from zip(batch, states.mean(1).half().numpy(), strict=True)


def embed(name: str, words: Sequence[str], cache: Path) -> Matrix:
    """Give each word's embedding. Only those that the cache lacks are computed."""
    file, known = cache / f"{Path(name).name}.npz", {}
    if file.exists():
        with np.load(file) as stored:
            known = dict(zip(stored["words"].tolist(), stored["rows"], strict=True))
    if missing := [word for word in words if word not in known]:
        known.update(run_model(name, missing))
        np.savez(file, words=list(known), rows=list(known.values()))
    return unit(np.array([known[word] for word in words], np.float32))


def unit(rows: Matrix) -> Matrix:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)


def centred(rows: Matrix) -> Matrix:
    return unit(rows - rows.mean(0))


def whitened(rows: Matrix) -> Matrix:
    """Keep the main directions and even out their spread, so that no word is near to everything."""
    rows = rows - rows.mean(0)
    variances, directions = np.linalg.eigh(rows.T @ rows)
    return unit(rows @ (directions[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** (WHITENING / 2)))


def with_associations(rows: Matrix, words: Sequence[str], language: str) -> Matrix:
    """Move each word towards those that the deck and the table link it with (retrofitting)."""
    place, pull = {word: index for index, word in enumerate(words)}, np.zeros_like(rows)
    for facts in tables(language):
        for clue in facts.associations:
            pull[place[facts.word]] += rows[place[clue]]
            pull[place[clue]] += rows[place[facts.word]] / 2
    # A word with a single link moves less far than one with many.
    lengths = np.linalg.norm(pull, axis=1, keepdims=True)
    return unit(rows + ASSOCIATIONS_WEIGHT * pull / (lengths + 1))


class English:
    """The English words, in both models. The English model knows far better which words go together."""

    def __init__(self, cache: Path) -> None:
        self.words = word_list("en")
        self.multilingual = centred(embed(MULTILINGUAL_MODEL, self.words, cache))
        self.own = whitened(embed(ENGLISH_MODEL, self.words, cache))
        self._linked = with_associations(self.own, self.words, "en")

    def translate(self, words: Sequence[str], multilingual: Matrix, language: str) -> Matrix:
        """Give each foreign word the vector of its English words in the table, or else of the nearest ones."""
        place, listed = {word: index for index, word in enumerate(self.words)}, defaultdict(list)
        for english, idea in related_words.ideas().items():
            for word in idea.words.get(language, ()):
                listed[word].append(place[english])
        rows = []
        for start in range(0, len(words), BATCH):
            likenesses = multilingual[start : start + BATCH] @ self.multilingual.T
            for word, likeness in zip(words[start : start + BATCH], likenesses, strict=True):
                if word in listed:
                    rows.append(self._linked[listed[word]].sum(0))
                else:
                    nearest = np.argpartition(likeness, -TRANSLATIONS)[-TRANSLATIONS:]
                    rows.append(np.exp(SHARPNESS * (likeness[nearest] - 1)) @ self._linked[nearest])
        return centred(unit(np.array(rows)))


def as_bits(rows: Matrix) -> bytes:
    """Keep the side of each of `BITS` planes that a word lies on. Two words then differ in bits as they do in angle."""
    rotation, _ = np.linalg.qr(np.random.default_rng(0).standard_normal((BITS, rows.shape[1])))
    return np.packbits((rows - rows.mean(0)) @ rotation.T.astype(np.float32) > 0, axis=1).tobytes()


def make(language: str, english: English, cache: Path) -> WordVectors:
    words = word_list(language)
    multilingual = centred(embed(MULTILINGUAL_MODEL, words, cache))
    in_english = english.own if language == "en" else english.translate(words, multilingual, language)
    rows = np.hstack([in_english, MULTILINGUAL_WEIGHT * whitened(multilingual)])
    return WordVectors(tuple(words), as_bits(with_associations(unit(rows), words, language)))


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the word bots' vectors.")
    parser.add_argument("cache", type=Path, help="a folder that keeps the models' embeddings between runs")
    cache = parser.parse_args().cache
    cache.mkdir(parents=True, exist_ok=True)
    english = English(cache)
    for language in LANGUAGES:
        made = make(language, english, cache)
        related_words.write_vectors(language, made)
        print(f"{language}: {len(made.words)} words")


if __name__ == "__main__":
    main()
