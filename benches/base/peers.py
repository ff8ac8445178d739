"""One peer's training run, from text to saved vectors: `peers.py NAME CORPUS OUT THREADS`."""

import sys
from collections import Counter
from pathlib import Path

SHARED = {"window": 5, "sample": 1e-4, "epochs": 5, "min_count": 5}
GENSIM = {
    "skipgram": {"vector_size": 300, "sg": 1, "negative": 5, "alpha": 0.05},
    "cbow": {"vector_size": 300, "sg": 0, "negative": 5, "alpha": 0.05},
    "hierarchical": {"vector_size": 100, "sg": 1, "hs": 1, "negative": 0},
    "fasttext": {"vector_size": 100, "sg": 1, "negative": 5, "alpha": 0.05},
}


def save(path, words, rows):
    with open(path, "wb") as file:
        file.write(b"%d %d\n" % (len(words), len(rows[0])))
        for word, row in zip(words, rows, strict=True):
            file.write(word.encode() + b" " + row.astype("<f4").tobytes())


def train_gensim(job, corpus, out, threads):
    from gensim.models import FastText, Word2Vec

    trainer = FastText if job == "fasttext" else Word2Vec
    model = trainer(corpus_file=corpus, workers=threads, **SHARED, **GENSIM[job])
    model.wv.save_word2vec_format(out, binary=True)


def train_fasttext(_job, corpus, out, threads):
    import fasttext

    model = fasttext.train_unsupervised(corpus, "skipgram", dim=100, thread=threads, verbose=0)
    save(out, model.words, [model.get_word_vector(word) for word in model.words])


def train_scipy(_job, corpus, out, _threads):
    """PPMI at wordvec's defaults, written the way a careful NumPy user would."""
    import numpy as np
    from scipy import sparse
    from sklearn.utils.extmath import randomized_svd

    window, counts = 5, Counter()
    with Path(corpus).open() as lines:
        for line in lines:
            counts.update(line.split())
    words = [word for word, count in counts.most_common() if count >= 5]
    index, blank = {word: row for row, word in enumerate(words)}, len(words)
    ids = []
    with Path(corpus).open() as lines:
        for line in lines:
            ids += [index[word] for word in line.split() if word in index] + [blank] * window
    ids = np.array(ids, np.int32)
    x = sparse.csr_matrix((blank + 1, blank + 1), dtype=np.float32)
    for distance in range(1, window + 1):
        weights = np.full(len(ids) - distance, 1 / distance, np.float32)
        x += sparse.csr_matrix((weights, (ids[:-distance], ids[distance:])), shape=x.shape)
    x = (x + x.T)[:blank, :blank].tocoo()
    totals = np.asarray(x.sum(axis=1)).ravel()
    contexts = totals**0.75 / (totals**0.75).sum()
    x.data = np.maximum(np.log(x.data / totals[x.row] / contexts[x.col]), 0)
    x = x.tocsr()
    x.eliminate_zeros()
    left, values, _ = randomized_svd(x, 300, random_state=1)
    save(out, words, left * np.sqrt(values))


if __name__ == "__main__":
    name, corpus, out, threads = sys.argv[1:]
    program, job = name.split(":")
    globals()[f"train_{program}"](job, corpus, out, int(threads))
