"""Checks bugsift's scores and metrics against independent implementations.

All get the same tokens. It exits with status 1 if any disagrees.
"""

import argparse
import json
import random
from collections.abc import Iterator
from typing import Any

import bm25s
import ir_measures
import numpy as np
import tomotopy
from bridge import Ask, build, count_matrix, models
from gensim.corpora import Dictionary
from gensim.matutils import corpus2csc
from gensim.models import TfidfModel
from scipy.spatial.distance import jensenshannon
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

REPORTS = 400
QUERIES = 20

# What is compared, bugsift's values, the reference's, and the largest difference
# allowed, as a share of the reference where that is above 1.
Check = tuple[str, Any, Any, float]


def cosines(vectors: Any) -> Any:
    unit = normalize(vectors)
    return unit[:QUERIES] @ unit.T


def tfidf(ask: Ask, documents: list[list[str]]) -> Iterator[Check]:
    counts = count_matrix(documents)
    for name, sublinear in [("tfidf", True), ("tfidf tf=raw", False)]:
        matrix = TfidfTransformer(sublinear_tf=sublinear).fit_transform(counts)
        ours = ask(f"scores {QUERIES} {name}")
        yield f"{name}: scikit-learn", ours, cosines(matrix).toarray(), 1e-5
    dictionary = Dictionary(documents)
    bags = [dictionary.doc2bow(document) for document in documents]
    matrix = corpus2csc(TfidfModel(bags)[bags], len(dictionary)).T
    yield "vsm: gensim", ask(f"scores {QUERIES} vsm"), cosines(matrix).toarray(), 1e-5


def bm25(ask: Ask, documents: list[list[str]]) -> Iterator[Check]:
    for idf, k1, b in [("lucene", 1.2, 0.75), ("robertson", 2.0, 0.3)]:
        model = bm25s.BM25(method=idf, k1=k1, b=b, dtype="float64")
        model.index(documents, show_progress=False)
        theirs = [model.get_scores(query) for query in documents[:QUERIES]]
        name = f"bm25 idf={idf} k1={k1} b={b}"
        yield f"{name}: bm25s", ask(f"scores {QUERIES} {name}"), theirs, 1e-5


def jsm(ask: Ask, documents: list[list[str]]) -> Iterator[Check]:
    counts = count_matrix(documents).toarray()
    theirs = [1 - jensenshannon([row], counts, 2, axis=1) ** 2 for row in counts[:3]]
    yield "jsm: SciPy", ask("scores 3 jsm"), theirs, 1e-5


def lsi(ask: Ask, documents: list[list[str]]) -> Iterator[Check]:
    """ARPACK is exact, so the randomised SVD gets the passes to converge."""
    matrix = TfidfTransformer(sublinear_tf=True).fit_transform(count_matrix(documents))
    exact = TruncatedSVD(10, algorithm="arpack", random_state=0)
    theirs = cosines(exact.fit_transform(matrix)).clip(min=0)
    name = "lsi rank=10 iterations=25"
    values = ask(f"fit {name}")["singular_values"]
    yield "lsi singular values: scikit-learn", values, exact.singular_values_, 1e-5
    yield "lsi: scikit-learn", ask(f"scores {QUERIES} {name}"), theirs, 1e-3


def lda(ask: Ask, documents: list[list[str]]) -> Iterator[Check]:
    """Two random chains agree only roughly."""
    model = tomotopy.LDAModel(k=8, alpha=0.1, eta=0.01, seed=1)
    model.optim_interval = 0
    for document in documents:
        model.add_doc(document)
    model.train(20, workers=1)
    ours = ask("fit lda topics=8 iterations=20")["log_likelihood"]
    yield "lda log-likelihood: tomotopy", ours, model.ll_per_word, 2e-2


def metrics(ask: Ask, _: list[list[str]]) -> Iterator[Check]:
    """Rankings of any length, with answers that they may lack."""
    generator = random.Random(0)
    ours, run, qrels = {}, {}, {}
    for query in map(str, range(300)):
        ids = [f"d{number}" for number in range(generator.choice([12, 40, 150]))]
        ranked = generator.sample(ids, generator.randint(1, len(ids)))
        answers = generator.sample(ids, generator.randint(1, 12))
        ours[query] = ask(f"judge {json.dumps([ranked, answers])}")
        run[query] = {name: -float(rank) for rank, name in enumerate(ranked)}
        qrels[query] = dict.fromkeys(answers, 1)
    measures = [ir_measures.parse_measure(name) for name in ours["0"]]
    results = ir_measures.pytrec_eval.iter_calc(measures, qrels, run)
    theirs = {(row.query_id, str(row.measure)): row.value for row in results}
    keys = [(query, name) for query in ours for name in ours[query]]
    found = [ours[query][name] for query, name in keys]
    yield "metrics: trec_eval", found, [theirs[key] for key in keys], 1e-9


def agrees(name: str, ours: Any, theirs: Any, allowed: float) -> bool:
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    gap = np.inf
    if ours.shape == theirs.shape:
        gap = np.max(np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1))
    verdict = "ok" if gap <= allowed else "DIFFERS"
    print(f"{verdict:8}{name:42}{theirs.size:6} values, {gap:.1e} of {allowed:.0e}")
    return verdict == "ok"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", help=f"a file of reports; the first {REPORTS} are used")
    parser.add_argument("--program", help="a bench-models that is already built")
    options = parser.parse_args()
    threadpool_limits(1)
    program = options.program or build("bench-models", "dev")
    with models(program, options.set, f"--first={REPORTS}") as ask:
        documents = ask("terms")
        groups = [tfidf, bm25, jsm, lsi, lda, metrics]
        results = [agrees(*one) for group in groups for one in group(ask, documents)]
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
