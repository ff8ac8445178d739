"""The trainers. `trainers.pyi` shows their settings to editors; a test writes it from the core."""

from wordvec._model.classifier import Classifier

from .fitting import Fitter, Trainer


class SkipGram(Trainer, model="skipgram"):
    """Skip-gram: each word predicts the words around it, one at a time."""


class CBOW(Trainer, model="cbow"):
    """Continuous bag of words: the mean of a word's context predicts it."""


class FastText(Trainer, model="fasttext"):
    """Skip-gram or CBOW over words and their character n-grams: unseen words get vectors too."""


class GloVe(Trainer, model="glove"):
    """GloVe: dot products plus biases fit the logs of co-occurrence counts.

    The result is w + c; `v.context` is c, and so `v.matrix - v.context` is w.
    """


class PPMI(Trainer, model="ppmi"):
    """The truncated SVD of positive pointwise mutual information."""


class LSA(Trainer, model="lsa"):
    """Latent semantic analysis: the truncated SVD of words by lines, with log-entropy weights."""


class NNLM(Trainer, model="nnlm"):
    """A feed-forward language model (Bengio et al. 2003), whose lookup table is the result."""


class Doc2Vec(Trainer, model="doc2vec"):
    """A vector for each document, keyed by its id or else by its position from 0.

    The documents of a single text file are its lines. `Vectors.infer` gives vectors to new texts.
    """


class Retriever(Trainer, model="retriever"):
    """A vector for each document by latent semantic analysis, and its terms, for `find`.

    Documents are keyed as by `Doc2Vec`. Unless a `Corpus` names other columns, a table's `_id`
    holds their ids, and its `title` the start of their texts.
    """


class Recommender(Trainer, model="recommender"):
    """A vector for each item of some sequences, trained so that `recommend` finds the next one.

    The model also keeps how often each item's commonest neighbours came after it and before it.
    The weights that are left out are chosen on held-out items.
    """


class Supervised(Fitter[Classifier], model="supervised"):
    """Learns a `Classifier` from labelled texts. Settings left out are chosen from the data.

    A source is a file of lines with `__label__` tokens, or a `Corpus` that has labels.
    """
