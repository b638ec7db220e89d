"""Write a spaCy model's word vectors as a fastText `.vec`, to stand in for `wiki.en.vec`.

Needs spaCy and nothing else. Example: python -m benchmarks.papers.spacy_vectors en_core_web_lg lg.vec
"""

from argparse import ArgumentParser
from pathlib import Path

import spacy  # type: ignore[import-not-found]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model", help="an installed spaCy model, or its folder")
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    vocabulary = spacy.load(arguments.model, enable=["tok2vec"]).vocab
    vectors = vocabulary.vectors
    # Keys run from the commonest word down, as in a `.vec`; `wiki.en.vec` is lower-case too.
    words = [(row, vocabulary.strings[key]) for key, row in vectors.key2row.items()]
    words = [(row, word) for row, word in words if word.split() == [word.lower()]]
    line = "%s" + " %.4f" * vectors.shape[1] + "\n"
    with arguments.out.open("w", encoding="utf-8") as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n")
        file.writelines(line % (word, *vectors.data[row].tolist()) for row, word in words)


if __name__ == "__main__":
    main()
