"""Finding documents: `wv.train_documents` against BM25 on stemmed words, and Doc2Vec."""

import argparse
import re
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.metrics import ndcg_score

import wordvec as wv


def stems(text):
    words = [word for word in re.findall(r"\w+", text.lower()) if word not in ENGLISH_STOP_WORDS]
    return Stemmer.Stemmer("english").stemWords(words)


def bm25(folder):
    """Its nDCG@10, by scikit-learn."""
    documents, queries = (
        pd.read_json(folder / f"{name}.jsonl", lines=True, dtype=False).set_index("_id")
        for name in ("corpus", "queries")
    )
    judged = pd.read_csv(folder / "qrels.tsv", sep="\t", dtype={"query-id": str, "corpus-id": str})
    grades = judged.pivot_table("score", "query-id", "corpus-id").reindex(columns=documents.index)
    terms = CountVectorizer(analyzer=stems, dtype=float)
    counts = terms.fit_transform(documents.get("title", "") + " " + documents.text).tocoo()
    seen, lengths = np.bincount(counts.col), np.bincount(counts.row, counts.data, len(documents))
    rarity = np.log1p((len(documents) - seen + 0.5) / (seen + 0.5))
    counts.data /= counts.data + 1.2 * (0.25 + 0.75 * lengths[counts.row] / lengths.mean())
    asked = terms.transform(queries.text[grades.index]).multiply(rarity)
    return ndcg_score(grades.fillna(0), (asked @ counts.T).toarray(), k=10)


def doc2vec(path, seed, **how):
    return wv.Doc2Vec(seed=seed).fit(wv.Corpus(path, id="_id"), **how)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folders", type=Path, nargs="+", help="collections in BEIR's layout, unpacked")
args = parser.parse_args()
warnings.simplefilter("ignore")
for folder in args.folders:
    for train in wv.train_documents, doc2vec:
        runs = []
        for seed in 1, 2, 3:
            start = time.perf_counter()
            d = train(folder / "corpus.jsonl", seed=seed, progress=False)
            seconds = time.perf_counter() - start
            report = wv.evaluate.retrieval(d, folder / "queries.jsonl", folder / "qrels.tsv")
            runs.append([report.ndcg, seconds])
        print("{}, {}: {:.3f} in {:.1f} s".format(folder.name, train.__name__, *np.mean(runs, 0)))
    print(f"  BM25 {bm25(folder):.3f}", flush=True)
