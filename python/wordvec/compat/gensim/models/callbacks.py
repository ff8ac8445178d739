"""What `train` calls as it goes."""

from typing import Any


class CallbackAny2Vec:
    """Subclass this, and override the moments that matter to you."""

    def on_train_begin(self, model: Any) -> None:
        """Called before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each epoch, when `model` has the vectors so far."""

    def on_train_end(self, model: Any) -> None:
        """Called after the last epoch."""
