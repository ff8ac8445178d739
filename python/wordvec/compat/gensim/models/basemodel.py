"""A name that spec2vec imports for its type annotations."""


class BaseTopicModel:
    """The adapter has no topic models, so nothing derives from this."""
