"""The service that one would write with FastAPI and gensim: TF-IDF cosine over reports.

`baseline.py REPORTS INDEX` builds the index, and
`BASELINE_INDEX=INDEX uvicorn --factory baseline:service` serves it.
"""

import json
import os
import pickle
import sys
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from gensim.corpora import Dictionary
from gensim.models import TfidfModel
from gensim.parsing.preprocessing import STOPWORDS
from gensim.similarities import SparseMatrixSimilarity
from gensim.utils import simple_preprocess
from pydantic import BaseModel


class Question(BaseModel):
    title: str = ""
    body: str = ""
    top: int = 10


def words(title: str, body: str) -> list[str]:
    return [w for w in simple_preprocess(f"{title}\n{body}") if w not in STOPWORDS]


def build(reports_file: Path, index_file: Path) -> None:
    with reports_file.open() as lines:
        reports = [json.loads(line) for line in lines]
    texts = [words(r.get("title", ""), r.get("body", "")) for r in reports]
    dictionary = Dictionary(texts)
    tfidf = TfidfModel(dictionary=dictionary)
    vectors = tfidf[[dictionary.doc2bow(text) for text in texts]]
    index = SparseMatrixSimilarity(vectors, num_features=len(dictionary))
    heads = [{"id": r["id"], "title": r.get("title", "")} for r in reports]
    index_file.write_bytes(pickle.dumps((dictionary, tfidf, index, heads)))


def service() -> FastAPI:
    saved = Path(os.environ["BASELINE_INDEX"]).read_bytes()
    dictionary, tfidf, index, heads = pickle.loads(saved)
    app = FastAPI()

    # Async, since FastAPI's threads would only add contention for the interpreter.
    @app.post("/v1/duplicates")
    async def duplicates(question: Question) -> dict[str, Any]:
        index.num_best = question.top
        vector = tfidf[dictionary.doc2bow(words(question.title, question.body))]
        return {"results": [heads[i] | {"score": float(s)} for i, s in index[vector]]}

    return app


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]))
