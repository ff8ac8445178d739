"""gensim's subword vectors for words that are not UTF-8. Importing this module imports gensim."""

from wordvec._base.errors import import_extra

FastTextKeyedVectors = import_extra("gensim.models.fasttext", "gensim").FastTextKeyedVectors


class BytesKeyedVectors(FastTextKeyedVectors):  # type: ignore[misc, valid-type]
    """Loads again after a save, where gensim's own class fails to encode such a word."""

    index_to_key: list[str]

    def recalc_char_ngram_buckets(self) -> None:
        """Cut each word as gensim spells it when it reads a `.bin`."""
        words = self.index_to_key
        self.index_to_key = [
            word.encode(errors="surrogateescape").decode(errors="backslashreplace")
            for word in words
        ]
        try:
            super().recalc_char_ngram_buckets()
        finally:
            self.index_to_key = words
