"""Training on a Dask cluster. The arithmetic is the core's; this only schedules it."""

from .client import Cluster

__all__ = ["Cluster"]
