"""Sentiment classes, which the teacher hardly tells apart: from GoEmotions' labels and VADER's rules."""

import random

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

Row = dict[str, str]

POSITIVE = {
    "admiration", "amusement", "approval", "caring", "excitement", "gratitude",
    "joy", "love", "optimism", "pride", "relief",
}  # fmt: skip
NEGATIVE = {
    "anger", "annoyance", "disappointment", "disapproval", "disgust", "embarrassment",
    "fear", "grief", "remorse", "sadness",
}  # fmt: skip
CLEAR_SCORE = 0.5  # Of VADER's compound score, from -1 to 1.
CLEAR_VALENCE = 1.3  # Of a word in its lexicon, from -4 to 4.


def emotions_as_polarity(rows: list[Row]) -> list[Row]:
    polarity = (
        dict.fromkeys(POSITIVE, "positive") | dict.fromkeys(NEGATIVE, "negative") | {"neutral": "neutral"}
    )
    return [
        {"text": row["text"], "label": polarity[row["label"]]} for row in rows if row["label"] in polarity
    ]


def rule_labelled(texts: list[str]) -> list[Row]:
    """The texts that VADER finds clearly positive or negative, and its clear words in everyday frames."""
    analyzer, rng = SentimentIntensityAnalyzer(), random.Random(0)
    scored = [(text, analyzer.polarity_scores(text)["compound"] / CLEAR_SCORE) for text in texts]
    plain = [text.split() for text, score in scored if score == 0]
    for word, valence in analyzer.lexicon.items():
        if word.isalpha():
            words = rng.choice(plain)[:8]
            place = rng.randint(0, len(words))
            scored.append((" ".join([*words[:place], word, *words[place:]]), valence / CLEAR_VALENCE))
    return [
        {"text": text, "label": "positive" if score > 0 else "negative"}
        for text, score in scored
        if abs(score) >= 1
    ]
