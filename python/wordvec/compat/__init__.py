"""Adapters that let programs written for other libraries run on wordvec."""

from typing import Any

# Both libraries cut a file's bytes at white space, whatever its name and its text.
AS_WRITTEN: dict[str, Any] = {"format": "text", "encoding": "bytes", "tokenizer": "whitespace"}
