"""Times bugsift beside its peers on one thread, and prints a JSON line for each."""

import argparse
import gzip
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import bm25s
import numpy as np
import Stemmer
import tomotopy
from bridge import Ask, build, count_matrix, models
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from threadpoolctl import threadpool_limits

ROUNDS = 3
QUERIES = 500
TOP = 20
RANK = 100
TOPICS = 50
SWEEPS = 100
ALL_TERMS = "max_terms=1000000000"

Line = dict[str, Any]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def search(path: str) -> Iterator[Line]:
    """Raw text to an index, then whole reports as queries, analysis included."""
    program = build("bench-search", "release")
    options = [f"--queries={QUERIES}", f"--rounds={ROUNDS}"]
    output = subprocess.check_output([program, path, *options], text=True)
    yield from map(json.loads, output.splitlines())

    with gzip.open(path, "rt", encoding="utf8") as lines:
        texts = [f"{one['title']}\n{one['body']}" for one in map(json.loads, lines)]

    def run_bm25s() -> tuple[float, float, float]:
        stemmer, model = Stemmer.Stemmer("english"), bm25s.BM25(k1=1.2)
        tokenize = partial(bm25s.tokenize, stemmer=stemmer, show_progress=False)

        def ask(text: str) -> Any:
            terms = tokenize([text], return_ids=False)
            return model.retrieve(terms, k=TOP, show_progress=False)

        index_s, _ = timed(lambda: model.index(tokenize(texts), show_progress=False))
        times = [1e3 * timed(partial(ask, text))[0] for text in texts[-QUERIES:]]
        return index_s, statistics.median(times), statistics.fmean(times)

    best = np.min([run_bm25s() for _ in range(ROUNDS)], axis=0)
    figures = zip(["index_s", "query_ms_median", "query_ms_mean"], best, strict=True)
    yield {"engine": "bm25s", "input": "text", **dict(figures)}


def lsi(ask: Ask) -> Iterator[Line]:
    """Counts to document vectors. bugsift takes the fewest passes that do as well."""
    counts = count_matrix(ask("terms"))
    # Each row that has a term has length 1.
    total = np.count_nonzero(counts.getnnz(axis=1))

    def error(singular_values: Any) -> float:
        kept = np.square(np.asarray(singular_values, dtype="float64")).sum()
        return float(np.sqrt(1 - kept / total))

    def fit_scikit_learn(matrix: Any) -> Any:
        model = TruncatedSVD(RANK, random_state=0)
        model.fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(matrix))
        return model.singular_values_

    errors = []
    for dtype in ["float64", "float32"]:
        fit = partial(fit_scikit_learn, counts.astype(dtype))
        seconds, values = min((timed(fit) for _ in range(ROUNDS)), key=lambda r: r[0])
        errors.append(error(values))
        yield {"engine": f"scikit-learn {dtype}", "fit_s": seconds, "error": errors[-1]}

    for passes in range(1, 30):
        request = f"fit lsi rank={RANK} iterations={passes} {ALL_TERMS}"
        reached = error(ask(request)["singular_values"])
        if reached <= min(errors):
            break
    seconds = min(ask(request)["seconds"] for _ in range(ROUNDS))
    yield {"engine": "bugsift", "fit_s": seconds, "error": reached, "passes": passes}


def lda(ask: Ask) -> Iterator[Line]:
    """Fixed priors in both. bugsift sweeps until it reaches tomotopy's likelihood."""
    model = tomotopy.LDAModel(k=TOPICS, alpha=0.1, eta=0.01, seed=1)
    model.optim_interval = 0
    for document in filter(None, ask("terms")):
        model.add_doc(document)
    seconds, _ = timed(lambda: model.train(SWEEPS, workers=1))
    target = model.ll_per_word
    yield {
        "engine": f"tomotopy {tomotopy.isa}",
        "fit_s": seconds,
        "log_likelihood": target,
        "sweeps": SWEEPS,
        "tokens": model.num_words,
    }
    for sweeps in range(SWEEPS, 2 * SWEEPS, SWEEPS // 10):
        fit = ask(f"fit lda topics={TOPICS} iterations={sweeps} {ALL_TERMS}")
        if fit["log_likelihood"] >= target:
            break
    yield {
        "engine": "bugsift",
        "fit_s": fit["seconds"],
        "log_likelihood": fit["log_likelihood"],
        "sweeps": sweeps,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["search", "lsi", "lda"])
    parser.add_argument("set", help="a gzipped JSON Lines file of reports")
    options = parser.parse_args()
    threadpool_limits(1)
    if options.job == "search":
        lines = list(search(options.set))
    else:
        with models(build("bench-models", "release"), options.set) as ask:
            lines = list({"lsi": lsi, "lda": lda}[options.job](ask))
    print(*map(json.dumps, lines), sep="\n")


if __name__ == "__main__":
    main()
