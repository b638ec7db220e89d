"""How often does `edgefs check` warn of the language? Prints a Markdown table."""

import random

from benchmarks.report import print_table
from benchmarks.sets import benchmark_parser, read_rows
from edgefs.check.language import foreign_text
from edgefs.model import Model

LANGUAGES = ("en", "da", "de", "it", "nl", "id", "tr", "ar", "ja", "zh")
HARD_ENGLISH = ("biomedical", "search_snippets", "sms_spam", "tweet_sentiment")
SIZES, DRAWS = (15, 100), 50


def main() -> None:
    parser = benchmark_parser(__doc__)
    parser.add_argument("--model", help="a model file; the bundled one by default")
    arguments = parser.parse_args()
    tokenizer, rng = Model.load(arguments.model).tokenizer, random.Random(0)
    sets = {f"xsid {code}": read_rows(arguments.data, "xsid", lang=code, split="val") for code in LANGUAGES}
    sets |= {name: read_rows(arguments.data, name) for name in HARD_ENGLISH}

    table = []
    for name, rows in sets.items():
        texts = [row["text"] for row in rows]
        warned = [
            sum(foreign_text(rng.sample(texts, size), tokenizer) is not None for _ in range(DRAWS))
            for size in SIZES
        ]
        table.append([name, *(f"{100 * count / DRAWS:.0f}" for count in warned)])
    print_table(["Warned, %", *(f"{size} texts" for size in SIZES)], table)


if __name__ == "__main__":
    main()
