# Written by tests/project/test_stubs.py from the settings that the core declares.
from typing import Literal

from wordvec._model.classifier import Classifier

from .fitting import Fitter, Trainer

class SkipGram(Trainer):
    """Skip-gram: each word predicts the words around it, one at a time."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int = 5,
        shrink_window: bool = True,
        loss: Literal["negative", "hierarchical", "softmax", "both"] = "negative",
        negatives: int = 5,
        negative_sharing: Literal["pool", "window", "pair"] | None = None,
        noise_exponent: float = 0.75,
        sample: float | None = None,
        epochs: int | None = None,
        lr: float | None = None,
        final_lr: float | None = None,
        context_weight: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: How many words on each side count as context.
            shrink_window: Draw each word's window from 1 to `window`, so that near words weigh
                more.
            loss: "negative" (sampling), "hierarchical" (a Huffman tree), "both" of those, or
                "softmax" (exact, slow).
            negatives: The noise words that each prediction is set against.
            negative_sharing: How noise words are shared: "pool" (fastest), "window", or "pair"
                (the textbook). By default "pool", but "pair" for a small or very skewed
                vocabulary.
            noise_exponent: Noise words are drawn in proportion to their count to this power.
            sample: Thin out words above this share of the text; 0 is off. By default 1e-4, and
                more below a million tokens or if few words are rare, as among items.
            epochs: Passes over the corpus. By default 5, more below ten million tokens, and
                fewer if most words occur hundreds of times.
            lr: The learning rate at the start. It falls in a straight line to zero. By default
                0.05, or 0.025 where most words occur hundreds of times, as on random walks.
            final_lr: The learning rate at the end. By default zero.
            context_weight: Centre the vectors, and add this much of each word's context vector,
                which helps with meaning. The result has no context vectors to predict with.
        """

class CBOW(Trainer):
    """Continuous bag of words: the mean of a word's context predicts it."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int = 5,
        shrink_window: bool = True,
        loss: Literal["negative", "hierarchical", "softmax", "both"] = "negative",
        negatives: int = 5,
        negative_sharing: Literal["pool", "window", "pair"] | None = None,
        noise_exponent: float = 0.75,
        sample: float | None = None,
        epochs: int | None = None,
        lr: float = 0.05,
        side_dim: int | None = None,
        spelling_weight: float | None = None,
        final_lr: float | None = None,
        context_weight: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: How many words on each side count as context.
            shrink_window: Draw each word's window from 1 to `window`, so that near words weigh
                more.
            loss: "negative" (sampling), "hierarchical" (a Huffman tree), "both" of those, or
                "softmax" (exact, slow).
            negatives: The noise words that each prediction is set against.
            negative_sharing: How noise words are shared: "pool" (fastest), "window", or "pair"
                (the textbook). By default "pool", but "pair" for a small or very skewed
                vocabulary.
            noise_exponent: Noise words are drawn in proportion to their count to this power.
            sample: Thin out words above this share of the text; 0 is off. By default 1e-4, and
                more below a million tokens or if few words are rare, as among items.
            epochs: Passes over the corpus. By default 5, more below ten million tokens, and
                fewer if most words occur hundreds of times.
            lr: The learning rate at the start. It falls in a straight line to zero.
            side_dim: Give this many numbers to the word just before the centre, and as many to
                the word just after it, which helps with grammar. They take four times as many
                of `dim`. It needs `context_weight`.
            spelling_weight: Add this much of what each word's spelling says about it, and give
                unseen words a vector, which even 0 does. It needs `context_weight`.
            final_lr: The learning rate at the end. By default zero.
            context_weight: Centre the vectors, and add this much of each word's context vector,
                which helps with meaning. The result has no context vectors to predict with.
        """

class FastText(Trainer):
    """Skip-gram or CBOW over words and their character n-grams: unseen words get vectors too."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int = 5,
        shrink_window: bool = True,
        loss: Literal["negative", "hierarchical", "softmax", "both"] = "negative",
        negatives: int = 5,
        negative_sharing: Literal["pool", "window", "pair"] | None = None,
        noise_exponent: float = 0.75,
        sample: float | None = None,
        epochs: int | None = None,
        lr: float | None = None,
        architecture: Literal["skipgram", "cbow"] = "skipgram",
        minn: int = 3,
        maxn: int = 6,
        buckets: int = 2000000,
        final_lr: float | None = None,
        context_weight: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: How many words on each side count as context.
            shrink_window: Draw each word's window from 1 to `window`, so that near words weigh
                more.
            loss: "negative" (sampling), "hierarchical" (a Huffman tree), "both" of those, or
                "softmax" (exact, slow).
            negatives: The noise words that each prediction is set against.
            negative_sharing: How noise words are shared: "pool" (fastest), "window", or "pair"
                (the textbook). By default "pool", but "pair" for a small or very skewed
                vocabulary.
            noise_exponent: Noise words are drawn in proportion to their count to this power.
            sample: Thin out words above this share of the text; 0 is off. By default 1e-4, and
                more below a million tokens or if few words are rare, as among items.
            epochs: Passes over the corpus. By default 5, more below ten million tokens, and
                fewer if most words occur hundreds of times.
            lr: The learning rate at the start. It falls in a straight line to zero. By default
                0.025 for skip-gram, and 0.05 for CBOW.
            architecture: "skipgram" or "cbow".
            minn: The shortest n-gram, in characters.
            maxn: The longest n-gram, in characters.
            buckets: N-grams are hashed into this many buckets. Only those in use take memory.
            final_lr: The learning rate at the end. By default zero.
            context_weight: Centre the vectors, and add this much of each word's context vector,
                which helps with meaning. The result has no context vectors to predict with.
        """

class GloVe(Trainer):
    """GloVe: dot products plus biases fit the logs of co-occurrence counts.

    The result is w + c; `v.context` is c, and so `v.matrix - v.context` is w.
    """

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int | None = None,
        weighting: Literal["harmonic", "uniform"] | None = None,
        symmetric: bool | None = None,
        epochs: int = 15,
        lr: float = 0.15,
        weight_exponent: float = 0.75,
        x_max: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: How many words on each side count as context. By default 15, or as in given
                counts.
            weighting: What a pair adds to its count: "harmonic" (1/distance, the default) or
                "uniform" (1).
            symmetric: If false, only the words to the left of a word are its context. By
                default true.
            epochs: Passes over the counts.
            lr: The learning rate that AdaGrad scales down.
            weight_exponent: A cell with count x weighs (x / x_max) to this power, at most 1.
            x_max: The count from which a cell has full weight. By default 10, rising to 100 at
                a billion tokens.
        """

class PPMI(Trainer):
    """The truncated SVD of positive pointwise mutual information."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int | None = None,
        weighting: Literal["harmonic", "uniform"] | None = None,
        symmetric: bool | None = None,
        shift: float = 1.0,
        smoothing: float = 0.75,
        power: float = 0.5,
        epochs: int = 6,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: How many words on each side count as context. By default 5, or as in given
                counts.
            weighting: What a pair adds to its count: "harmonic" (1/distance, the default) or
                "uniform" (1).
            symmetric: If false, only the words to the left of a word are its context. By
                default true.
            shift: The log of this is taken from each PMI, as skip-gram does with its negatives.
            smoothing: Context counts are raised to this power, so that rare contexts weigh
                less; 1 is off.
            power: The vectors are scaled by the singular values to this power.
            epochs: Power iterations of the randomised SVD.
        """

class LSA(Trainer):
    """Latent semantic analysis: the truncated SVD of words by lines, with log-entropy weights."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        power: float = 0.5,
        epochs: int = 6,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            power: The vectors are scaled by the singular values to this power.
            epochs: Power iterations of the randomised SVD.
        """

class NNLM(Trainer):
    """A feed-forward language model (Bengio et al. 2003), whose lookup table is the result."""

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int = 4,
        hidden: int = 127,
        negatives: int = 255,
        epochs: int = 2,
        lr: float = 0.1,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            window: The words before a word that predict it.
            hidden: The units of the tanh layer.
            negatives: The noise words that each batch is set against.
            epochs: Passes over the corpus.
            lr: AdaGrad's learning rate at the start. It falls in a straight line to zero.
        """

class Doc2Vec(Trainer):
    """A vector for each document, keyed by its id or else by its position from 0.

    The documents of a single text file are its lines. `Vectors.infer` gives vectors to new texts.
    """

    def __init__(
        self,
        *,
        dim: int = 100,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        architecture: Literal["dbow", "dm"] = "dbow",
        train_words: bool = False,
        window: int = 5,
        shrink_window: bool = True,
        loss: Literal["negative", "hierarchical", "softmax", "both"] = "negative",
        noise_exponent: float = 0.75,
        negatives: int = 5,
        sample: float | None = None,
        epochs: int = 20,
        lr: float = 0.05,
        final_lr: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Words that occur fewer times are left out. By default 5, and 1 on a
                graph's walks.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            architecture: "dbow" (the document predicts its words) or "dm" (with the words
                around each).
            train_words: Under "dbow", also train skip-gram on the words, in the documents'
                space.
            window: How many words on each side count as context.
            shrink_window: Draw each word's window from 1 to `window`, so that near words weigh
                more.
            loss: "negative" (sampling), "hierarchical" (a Huffman tree), or "both".
            noise_exponent: Noise words are drawn in proportion to their count to this power.
            negatives: The noise words that each prediction is set against.
            sample: Thin out words above this share of the text; 0 is off. By default 1e-4, and
                more below a million tokens.
            epochs: Passes over the corpus, and over a new text.
            lr: The learning rate at the start. It falls in a straight line to zero.
            final_lr: The learning rate at the end. By default zero.
        """

class Retriever(Trainer):
    """A vector for each document by latent semantic analysis, and its terms, for `find`.

    Documents are keyed as by `Doc2Vec`. Unless a `Corpus` names other columns, a table's `_id`
    holds their ids, and its `title` the start of their texts.
    """

    def __init__(
        self,
        *,
        dim: int | None = None,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        language: str | None = None,
        mix: float | None = None,
        epochs: int = 4,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector. By default from 128 to 256, and more for more
                documents.
            min_count: Terms of fewer documents have no vector, but are still found. By default
                2, and 1 for under a hundred documents.
            max_vocab: At most this many of the commonest terms have a vector. By default
                100,000.
            seed: The start of all random streams.
            language: The language of the stems and stop words, such as "english", or "none". By
                default it is told from the text.
            mix: The cosine's share of a score in `find`; the rest is BM25's. By default the one
                that best finds documents from pieces that were held out of them.
            epochs: Power iterations of the randomised SVD.
        """

class Recommender(Trainer):
    """A vector for each item of some sequences, trained so that `recommend` finds the next one.

    The model also keeps how often each item's commonest neighbours came after it and before it.
    The weights that are left out are chosen on held-out items.
    """

    def __init__(
        self,
        *,
        dim: int = 128,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        window: int = 10,
        negatives: int = 256,
        temperature: float = 0.12,
        epochs: int | None = None,
        lr: float = 0.1,
        pairs: int = 100,
        recency: float | None = None,
        popularity: float | None = None,
        pair_weight: float | None = None,
        backward: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each vector.
            min_count: Items that occur fewer times are left out. By default 1.
            max_vocab: Keep at most this many of the commonest items.
            seed: The start of all random streams.
            window: How many earlier items predict the next one. Pairs are counted twice as far
                apart.
            negatives: The other items that each is set against. A few hundred events share
                them.
            temperature: Cosines are divided by this. A higher one gives smoother vectors.
            epochs: Passes over the events. By default 5, and fewer for millions of events.
            lr: The learning rate at the start. It falls in a straight line to zero.
            pairs: Each item keeps its counts with at most this many others.
            recency: In a history, the item that came `n`th last counts 1 over `n` to this
                power.
            popularity: The weight of the logarithm of an item's count.
            pair_weight: The weight of the counts of pairs, beside the vectors.
            backward: What "b before a" says for b after a, where "b after a" says 1.
        """

class Supervised(Fitter[Classifier]):
    """Learns a `Classifier` from labelled texts. Settings left out are chosen from the data.

    A source is a file of lines with `__label__` tokens, or a `Corpus` that has labels.
    """

    def __init__(
        self,
        *,
        dim: int | None = None,
        min_count: int | None = None,
        max_vocab: int | None = None,
        seed: int = 1,
        weighting: Literal["tfidf", "mean"] | None = None,
        selectivity: float | None = None,
        loss: Literal["softmax", "hierarchical", "negative", "one-vs-all", "hinge"] | None = None,
        negatives: int = 5,
        word_ngrams: int | None = None,
        minn: int | None = None,
        maxn: int | None = None,
        buckets: int = 2000000,
        epochs: int | None = None,
        lr: float | None = None,
        calibrate: bool = True,
        class_weight: Literal["balanced"] | None = None,
        threshold: float | None = None,
    ) -> None:
        """All settings are optional.

        Args:
            dim: The length of each feature's row, under a learnt linear layer. By default a row
                has a number for each label and needs no layer; under "mean" or a loss that
                samples, it has 100.
            min_count: Words that occur fewer times are left out, and from 2 on also those of
                only one text. By default 1, and 2 under "mean", which would keep such a word
                readable.
            max_vocab: Keep at most this many of the commonest words.
            seed: The start of all random streams.
            weighting: "tfidf", or "mean" as in fastText, whose files hold only that. By default
                "tfidf", and "mean" under `init`.
            selectivity: Under "tfidf", a feature counts for more the more it tells of the
                label, by this power. 0 is plain TF-IDF.
            loss: By default "hinge", or "softmax" if that does better. With one label a text,
                it is also "softmax" under `dim`, "mean", `calibrate=False` or an `lr` above 1.
            negatives: The other labels that each is set against under the loss "negative".
            word_ngrams: Runs of up to this many words are features too. By default 1, or under
                "tfidf" 2 if that does better.
            minn: The shortest character n-gram. By default 1.
            maxn: The longest character n-gram; 0 is none. By default 0, or under "tfidf" 4 if
                that does better.
            buckets: N-grams are hashed into this many buckets. Only those in use take memory.
            epochs: Passes over the texts. By default from 5 to 25, and more for fewer texts.
            lr: The learning rate at the start. It falls in a straight line to zero. A lower one
                keeps the weights smaller, and so regularises more.
            calibrate: Whether to fit the probabilities to held-out texts. If not, they are
                those of the loss.
            class_weight: With "balanced", rare labels are given more readily. Their
                probabilities stay true.
            threshold: What a label must reach under `threshold="auto"`, if texts have several
                labels. By default the one with the best F1 on held-out texts. It is a
                probability, but under `class_weight` one that is raised for rare labels.
        """
