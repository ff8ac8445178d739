"""What all trainers share. Their settings, defaults and checks come from the Rust core."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypedDict, TypeVar, cast

from wordvec import _native
from wordvec._base.errors import InputTypeError, show
from wordvec._base.running import running
from wordvec._base.types import StrPath
from wordvec._corpus.cooccurrence import Cooccurrence
from wordvec._corpus.corpus import Source, read, read_documents
from wordvec._model.classifier import Classifier
from wordvec._model.vectors import Vectors
from wordvec._train.cluster import Cluster

Result = TypeVar("Result")
# Every model by its name, and those among them that give word vectors.
MODELS: dict[str, type["Fitter[Any]"]] = {}
TRAINERS: dict[str, type["Trainer"]] = {}


class SettingInfo(TypedDict):
    """One setting of a trainer, for help texts and generated interfaces."""

    name: str
    kind: Literal["int", "float", "bool", "str"]
    default: Any
    doc: str
    choices: list[str]


def describe(model: str) -> list[SettingInfo]:
    """Every setting of a model, in the order of its documentation."""
    settings: list[SettingInfo] = _native.Trainer(model, {}).describe()
    return settings


@dataclass
class EpochEnd:
    """What `on_epoch` receives.

    Attributes:
        number: The epoch that has just ended, from 1.
        loss: Its mean loss.
        tokens: The tokens that it read, before subsampling.
        perplexity: NNLM's, on the text that it held out; otherwise None.
    """

    number: int
    loss: float
    tokens: int
    perplexity: float | None
    _snapshot: _native.Snapshot = field(repr=False, compare=False)
    _stopped: bool = field(default=False, repr=False, compare=False)

    def vectors(self) -> Vectors:
        """A copy of the vectors so far. Call it inside the callback; the copy can be kept.

        Returns:
            The copy.

        Raises:
            SettingError: The callback has already returned.
        """
        return Vectors._wrap(self._snapshot.take())

    def stop(self) -> None:
        """End the run when the callback returns: `fit` then gives the vectors so far."""
        self._stopped = True


class Fitter(Generic[Result]):
    """A frozen, checked set of settings, each also an attribute: what to learn."""

    _model: ClassVar[str]
    _core: _native.Trainer
    __signature__: ClassVar[inspect.Signature]

    def __init_subclass__(cls, model: str | None = None) -> None:
        super().__init_subclass__()
        if model is None:
            return
        MODELS[model] = cls
        cls._model = model
        settings = describe(model)
        cls.__signature__ = inspect.Signature([_parameter(setting) for setting in settings])
        cls.__doc__ = "\n".join([f"{inspect.getdoc(cls)}\n\nArgs:", *map(_help, settings)])

    def __init__(self, **settings: Any) -> None:
        if not hasattr(self, "_model"):
            raise InputTypeError("Trainer is only a base class: use one such as SkipGram")
        native = _native.Trainer(self._model, settings)
        vars(self).update(native.settings(), _core=native)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting by name. None is off, or to be chosen from the corpus."""
        return self._core.settings()

    def fit(
        self,
        source: "Source | Cooccurrence",
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        progress: bool | None = None,
        on_epoch: Callable[[EpochEnd], object] | None = None,
        checkpoint: StrPath | None = None,
        checkpoint_seconds: float | None = None,
        init: Vectors | None = None,
        init_weight: float = 1.0,
        freeze: bool = False,
        deterministic: bool = False,
        client: Any = None,
        replicas: int | None = None,
        round_tokens: int | None = None,
    ) -> Result:
        """Learn from a source. Other Python threads run meanwhile, and Ctrl-C stops it.

        Args:
            source: A text file, a folder, a list of them, any iterable of token lists (it is
                read once, so a generator will do), or a `Corpus`. `GloVe` and `PPMI` also take a
                `Cooccurrence`.
            threads: By default, all cores. With one, the same seed gives the same bits.
            memory: The budget, in bytes or as "256MB", past which ids and counts spill to a
                temporary file. The vocabulary and the model are not part of it.
            progress: Whether to draw bars; by default only on a terminal or in a notebook.
            on_epoch: Called with an `EpochEnd` after each epoch. What it raises ends the run and
                reaches the caller.
            checkpoint: A folder that keeps the whole state after each epoch. The same call
                resumes from it.
            checkpoint_seconds: How often it is also saved within an epoch; by default 300.
            init: Vectors to go on from. Their words stay, new ones are added, counts are summed.
                An old word learns as fast as the new text's share of its occurrences. Their
                tokeniser and phrases apply, unless the source names its own.
            init_weight: What an occurrence in `init`'s text counts for beside one in the new
                text. At 0, old words move as freely as new ones.
            freeze: Leave the vectors and context vectors of `init`'s words as they are, and train
                only new words.
            deterministic: Make the same seed and `simd_level` give the same bits, on any number
                of threads. It trains on only as many threads as there are replicas.
            client: A Dask `Client`, whose workers read the files and train. `threads` and
                `memory` are then each worker's.
            replicas: How many copies of the model train apart and are merged, under
                `deterministic` or on a cluster. By default, as many as cost no quality.
            round_tokens: The tokens, over all replicas, between two merges. By default an
                eightieth of the run.

        Returns:
            `Vectors`, or from `Supervised` a `Classifier`.

        Raises:
            DataError: Too little text reaches `min_count`.
            DivergenceError: Training blew up. A lower `lr` is the usual cure.
            OutOfMemoryError: The model does not fit.

        Examples:
            >>> wv.SkipGram(dim=20, epochs=1).fit("corpus.txt").dim
            20
        """
        if on_epoch is not None and not callable(on_epoch):
            raise InputTypeError(f"on_epoch must be a function, not {show(on_epoch)}")
        old = native_init(init)
        start: dict[str, object] = {
            "on_epoch": None if on_epoch is None else partial(_end_epoch, on_epoch),
            "checkpoint": checkpoint,
            "checkpoint_seconds": checkpoint_seconds,
            "init": old,
            "init_weight": init_weight,
            "freeze": freeze,
            "deterministic": deterministic,
            "replicas": replicas,
            "round_tokens": round_tokens,
        }
        with running(threads=threads, memory=memory, progress=progress):
            if client is not None:
                options = start | {"threads": threads, "memory": memory}
                with Cluster(client, self._core, self._model, source, options) as cluster:
                    return self._result(self._core.lead(*cluster.prepare(), start))
            if isinstance(source, Cooccurrence):
                return self._result(self._core.fit(source._core, start))
            return self._result(self._core.fit(self._read(source, old), start))

    def _read(self, source: Source, like: _native.Vectors | None = None) -> _native.Corpus:
        return (read_documents if self._model == "retriever" else read)(source, like)

    def _result(self, native: Any) -> Result:
        is_classifier = isinstance(native, _native.Classifier)
        return cast(Result, Classifier(native) if is_classifier else Vectors._wrap(native))

    def _changed(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        values = self.settings
        changed = (s["name"] for s in describe(self._model) if values[s["name"]] != s["default"])
        return {name: values[name] for name in changed}

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"a trainer is frozen: make a new one to change {name}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Fitter):
            return NotImplemented
        return (self._model, self.settings) == (other._model, other.settings)

    def __hash__(self) -> int:
        return hash((self._model, *self.settings.items()))

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        return partial(type(self), **self.settings), ()

    def __repr__(self) -> str:
        changed = ", ".join(f"{name}={value!r}" for name, value in self._changed().items())
        return f"{type(self).__name__}({changed})"


class Trainer(Fitter[Vectors]):
    """A frozen, checked set of settings, each also an attribute: which word vectors to learn.

    This is the base of `SkipGram`, `GloVe` and the rest. How to run goes to `fit`.
    """

    def __init_subclass__(cls, model: str | None = None) -> None:
        super().__init_subclass__(model)
        if model is not None:
            TRAINERS[model] = cls

    def fit_resampled(
        self,
        source: Source,
        runs: int = 20,
        *,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> list[Vectors]:
        """Vectors from each of `runs` resamples of the text, as `compare` trains them.

        A statistic's spread over them is its uncertainty. A rare word may be missing from some.

        Args:
            source: Anything that `fit` takes as text.
            runs: How many resamples.
            threads: By default, all cores.
            progress: Whether to draw bars. By default they are drawn on a terminal or in a
                notebook.

        Returns:
            The vectors of each run.

        Raises:
            DataError: The text is a single line.
        """
        with running(threads=threads, progress=progress):
            models = _native.fit_resampled(self._core, read(source), runs)
        return list(map(Vectors._wrap, models))


def native_init(init: object) -> _native.Vectors | None:
    """The argument `init`, checked."""
    if init is not None and not isinstance(init, Vectors):
        raise InputTypeError(f"init must be Vectors, as wv.load gives them, not {show(init)}")
    return None if init is None else init._core


def _end_epoch(
    on_epoch: Callable[[EpochEnd], object],
    epoch: tuple[int, float, int, float | None],
    snapshot: _native.Snapshot,
) -> bool:
    event = EpochEnd(*epoch, snapshot)
    on_epoch(event)
    return event._stopped


def _parameter(setting: SettingInfo) -> inspect.Parameter:
    kind = {"int": int, "float": float, "bool": bool, "str": str}[setting["kind"]]
    return inspect.Parameter(
        setting["name"],
        inspect.Parameter.KEYWORD_ONLY,
        default=setting["default"],
        annotation=kind | None if setting["default"] is None else kind,
    )


def _help(setting: SettingInfo) -> str:
    line = f"{setting['name']}: {setting['doc']}"
    return textwrap.fill(line, 88, initial_indent=" " * 4, subsequent_indent=" " * 8)
