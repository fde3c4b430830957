"""Writes wordnet.txt, the lemmatizer's lexicon, from a WordNet 3.0 database folder.

Usage: python wordnet.py WORDNET_FOLDER > wordnet.txt

Each line is a word and its readings, and lines are sorted. `n12` says that the word is a noun
that was tagged 12 times in WordNet's corpus; `v=run`, that it is an irregular form of that verb.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

LETTERS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
SENSE_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
WORD = re.compile("[a-z]{2,}")


def rows(path: Path) -> list[list[str]]:
    lines = path.read_text().splitlines()
    return [line.split() for line in lines if not line.startswith(" ")]


def main(folder: Path) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for sense, _, count in rows(folder / "cntlist.rev"):
        word, kind = sense.split("%")
        counts[word, SENSE_TYPES[kind[0]]] += int(count)

    readings: defaultdict[str, list[str]] = defaultdict(list)
    for name, letter in LETTERS.items():
        for word, *_ in rows(folder / f"index.{name}"):
            readings[word].append(f"{letter}{counts[word, letter] or ''}")
        for form, *lemmas in rows(folder / f"{name}.exc"):
            readings[form] += [f"{letter}={it}" for it in lemmas if WORD.fullmatch(it)]

    for word, found in sorted(readings.items()):
        if found and WORD.fullmatch(word):
            print(word, *found)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
