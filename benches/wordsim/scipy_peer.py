"""Times counting, PPMI and every word's top 100 in SciPy, on one thread.

It reads what `bench-wordsim tokens` wrote, and computes what `bench-wordsim neighbours` does.
The clock starts when the terms are already numbered.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

WINDOW = 5
MIN_COUNT = 5
SMOOTHING = 0.75
TOP = 100
BLOCK = 512


def read(path: Path) -> NDArray[np.int32]:
    """The terms as numbers, with a window's width of -1 after each document."""
    numbers: dict[str, int] = {}
    stream: list[int] = []
    with path.open(encoding="utf-8") as lines:
        for line in lines:
            stream += [numbers.setdefault(term, len(numbers)) for term in line.split()]
            stream += [-1] * WINDOW
    return np.array(stream, dtype=np.int32)


def count(stream: NDArray[np.int32]) -> sparse.csr_array:
    """How often two known words are within a window of each other."""
    is_known = np.bincount(stream[stream >= 0]) >= MIN_COUNT
    size = int(is_known.sum())
    renumbered = np.append(np.where(is_known, np.cumsum(is_known) - 1, -1), -1)
    words = renumbered.astype(np.int32)[stream]
    gaps = range(1, WINDOW + 1)
    left = np.concatenate([words[:-gap] for gap in gaps])
    right = np.concatenate([words[gap:] for gap in gaps])
    both = (left >= 0) & (right >= 0)
    ones = np.ones(int(both.sum()), dtype=np.float32)
    counts = sparse.csr_array((ones, (left[both], right[both])), shape=(size, size))
    return counts + counts.T


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Rows of length 1."""
    totals = counts.sum(axis=1, dtype=np.float64)
    contexts = totals**SMOOTHING
    expected = np.repeat(totals, np.diff(counts.indptr)) * contexts[counts.indices]
    pmi = np.log(counts.data * contexts.sum() / expected)
    rows = counts.copy()
    rows.data = np.maximum(pmi, 0).astype(np.float32)
    rows.eliminate_zeros()
    lengths = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(lengths, np.diff(rows.indptr))
    return rows


def sum_of_best(rows: sparse.csr_array, dense_columns: int) -> float:
    """Finds and sorts each word's neighbours. BLAS multiplies the fullest columns."""
    order = np.argsort(-np.bincount(rows.indices, minlength=rows.shape[1]))
    head = rows[:, order[:dense_columns]].toarray()
    tail = rows[:, order[dense_columns:]]
    transposed = tail.T.tocsr()
    total = 0.0
    for first in range(0, rows.shape[0], BLOCK):
        block = slice(first, first + BLOCK)
        cosines = (tail[block] @ transposed).toarray()
        if dense_columns:
            cosines += head[block] @ head.T
        np.fill_diagonal(cosines[:, first:], 0)
        best = np.argpartition(cosines, -TOP, axis=1)[:, -TOP:]
        scores = np.take_along_axis(cosines, best, axis=1)
        scores = np.take_along_axis(scores, np.argsort(-scores, axis=1), axis=1)
        total += float(scores.sum(dtype=np.float64))
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--dense-columns", type=int, nargs="+", default=[0, 1000])
    arguments = parser.parse_args()
    stream = read(arguments.tokens)
    for dense_columns in arguments.dense_columns:
        with threadpool_limits(1):
            start = time.perf_counter()
            rows = ppmi(count(stream))
            total = sum_of_best(rows, dense_columns)
            seconds = time.perf_counter() - start
        print(
            f"SciPy, {dense_columns} dense columns: {seconds:.2f} s, "
            f"{rows.shape[0]} words, sum of scores {total:.1f}"
        )


if __name__ == "__main__":
    main()
