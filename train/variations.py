"""New texts made from given ones, so that a student sees its teacher on more than the corpus.

A variation need not keep its source's meaning, nor even make sense: the teacher says what it means.
A misspelling is the opposite: it keeps the teacher's vector of the clean text.
"""

import random
import string
from collections import defaultdict
from collections.abc import Sequence

# Words, a place in them.
Place = tuple[list[str], int]

MAX_SOURCE_WORDS = 40
CHAT_SPELLINGS = {
    "you": "u", "your": "ur", "are": "r", "please": "pls", "thanks": "thx", "because": "cuz",
    "what": "wat", "the": "teh", "to": "2", "for": "4", "with": "w/", "about": "abt", "why": "y",
    "tomorrow": "tmrw", "people": "ppl", "really": "rly", "and": "n", "account": "acct",
    "message": "msg", "something": "smth", "okay": "k", "though": "tho", "before": "b4",
}  # fmt: skip


class Variations:
    """Draws variations; each source (a file of texts) is drawn from equally often."""

    def __init__(self, sources: Sequence[Sequence[str]], seed: int) -> None:
        self._random = random.Random(seed)
        split = ([text.split()[:MAX_SOURCE_WORDS] for text in source] for source in sources)
        self._sources = [kept for source in split if (kept := [words for words in source if words])]
        self._places: dict[str, list[Place]] = defaultdict(list)
        followers: dict[str, dict[str, None]] = defaultdict(dict)
        for source in self._sources:
            for words in source:
                for place, word in enumerate(words):
                    self._places[word.lower()].append((words, place))
                    if place:
                        followers[words[place - 1].lower()][word] = None
        # Each distinct follower counts once, which favours rare words over their frequency.
        self._followers = {word: list(after) for word, after in followers.items()}

    def draw(self, count: int) -> list[str]:
        """Return `count` variations. Asking for more, with the same seed, only appends."""
        makers = [self._substitute, self._splice, self._crop, self._keywords, self._join, self._document]
        weights = [38, 30, 20, 5, 5.5, 1.5]
        return [" ".join(self._random.choices(makers, weights)[0](self._short_text())) for _ in range(count)]

    def _short_text(self) -> list[str]:
        source = self._random.choice(self._sources)
        return min(self._random.choice(source), self._random.choice(source), key=len)

    def _rarest(self, words: list[str], among: int) -> int:
        """The place of the rarest of a few words: likely a content word."""
        places = self._random.choices(range(len(words)), k=among)
        return min(places, key=lambda place: len(self._places[words[place].lower()]))

    def _related(self, words: list[str]) -> list[str]:
        """Another text that shares one of the content words."""
        return self._random.choice(self._places[words[self._rarest(words, 3)].lower()])[0]

    def _substitute(self, words: list[str]) -> list[str]:
        """Swap content words for others that follow the same word somewhere."""
        varied = list(words)
        for _ in range(self._random.randint(1, 2)):
            place = self._rarest(words, 2)
            if place:
                varied[place] = self._random.choice(self._followers[words[place - 1].lower()])
        return varied

    def _splice(self, words: list[str]) -> list[str]:
        """Run into another text at a word that both have."""
        place = self._random.randrange(len(words) // 3, len(words))
        other, other_place = self._random.choice(self._places[words[place].lower()])
        return words[:place] + other[other_place : other_place + self._random.randint(3, 12)]

    def _crop(self, words: list[str]) -> list[str]:
        """A phrase, as short as a label's name or a search."""
        length = self._random.randint(1, 6)
        start = max(0, self._rarest(words, 2) - self._random.randrange(length))
        return words[start : start + length]

    def _keywords(self, words: list[str]) -> list[str]:
        """Content words with no grammar."""
        texts = [self._related(words) for _ in range(self._random.randint(2, 14))]
        return [text[self._rarest(text, 3)].strip(".,?!") for text in texts]

    def _join(self, words: list[str]) -> list[str]:
        return words + self._short_text()

    def _document(self, words: list[str]) -> list[str]:
        """A long text on roughly one subject."""
        parts = [words]
        for _ in range(self._random.randint(3, 12)):
            parts.append(self._related(self._random.choice(parts[:2])))
        return [word for part in parts for word in part]


def gibberish(count: int, seed: int = 0) -> list[str]:
    """Random letters and spaces."""
    rng = random.Random(seed)
    return ["".join(rng.choices(string.ascii_lowercase + "    ", k=rng.randint(3, 30))) for _ in range(count)]


def misspell(text: str, rng: random.Random) -> str:
    """Return `text` as typed in a hurry: chat spellings, no apostrophes and one slip of a finger."""
    words = [CHAT_SPELLINGS.get(word, word) if rng.random() < 0.3 else word for word in text.lower().split()]
    long_words = [place for place, word in enumerate(words) if len(word) > 4]
    if long_words:
        place = rng.choice(long_words)
        word = words[place]
        at = rng.randrange(1, len(word) - 1)
        dropped, doubled, swapped = word[at + 1], word[at] * 2 + word[at + 1], word[at + 1] + word[at]
        words[place] = word[:at] + rng.choice([dropped, doubled, swapped]) + word[at + 2 :]
    return " ".join(words).replace("'", "")
