"""Training hyperparameters. The defaults were tuned on development sets."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.features.functions import EdgeFeatures, Features
from tagtrellis.learning.crf import TOLERANCE, crf_update
from tagtrellis.learning.max_margin import hinge_update
from tagtrellis.learning.memm import memm_update
from tagtrellis.learning.optimizers import SGD, AdaGrad
from tagtrellis.learning.perceptron import Loss, perceptron_update
from tagtrellis.learning.pieces import PIECE_LENGTH
from tagtrellis.learning.progress import ProgressCallback, ignore_progress
from tagtrellis.models.linear import LinearModel

MAX_EPOCH_COUNT, MIN_TOKEN_COUNT = 12, 300_000  # a small corpus trains until either limit
LARGE_CORPUS_TOKEN_COUNT = 100_000
VALIDATION_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "epochs": (lambda n: n >= 1 and isinstance(n, Integral), "an integer >= 1"),
    "min_count": (lambda n: n >= 1 and isinstance(n, Integral), "an integer >= 1"),
    "rate": (lambda rate: 0 < rate <= 1e9, "a number in (0, 1e9]"),
    "l2": (lambda l2: 0 <= l2 <= 1e9, "a number in [0, 1e9]"),
}


class TrainingConfig(NamedTuple):
    """The update function, the optimizer and the options of `train_linear` for one training run."""

    kind: str
    update_weights: Callable[..., Loss]  # called with (sentence, gold, optimizer)
    optimizer_class: type[SGD]
    epochs: int
    rate: float
    l2: float = 0.0
    burn_in_fraction: float = 0.25  # of the epochs, rounded up; excluded from the average
    tolerance: float | None = None  # None where the prediction is one path, with integer counts
    min_count: int = 1  # a feature that occurs less often in the corpus gets no weights
    features: Features | None = None
    edge_features: EdgeFeatures | None = None
    feature_columns: Sequence[Any] = ()
    clusters: Mapping[str, str] | None = None
    piece_length: int = PIECE_LENGTH
    seed: int | None = 0
    init: LinearModel | None = None
    start_stop: bool = True
    constrain: bool = True
    report_progress: ProgressCallback = ignore_progress

    def apply_settings(self, token_count: int, **settings: Any) -> TrainingConfig:
        """Return the config for `token_count` tokens, with the `settings` that are not None."""
        overrides = {name: value for name, value in settings.items() if value is not None}
        epochs = max(self.epochs, min(MAX_EPOCH_COUNT, MIN_TOKEN_COUNT // token_count))
        config = self._replace(epochs=epochs)
        # Expected counts give every feature a row of weights. In a large corpus most of the default
        # features occur only once, and those add nothing to the score on development sets.
        has_default_features = not overrides.keys() & {"features", "init"}
        is_large = token_count >= LARGE_CORPUS_TOKEN_COUNT
        if self.kind in ("crf", "memm") and has_default_features and is_large:
            config = config._replace(min_count=2)
        config = config._replace(**overrides)
        for name, (is_valid, requirement) in VALIDATION_RULES.items():
            value = getattr(config, name)
            if not (isinstance(value, Real) and is_valid(value)):
                raise InputError(f"{name} must be {requirement}, got {value!r}")
        if "tolerance" not in overrides:
            return config
        if self.tolerance is None:
            raise InputError(f"tolerance is only for a CRF or an MEMM, got kind {self.kind!r}")
        if not 0 <= overrides["tolerance"] <= TOLERANCE:
            raise InputError(f"tolerance must be in [0, {TOLERANCE}], got {config.tolerance!r}")
        return config._replace(
            update_weights=partial(self.update_weights, tolerance=config.tolerance)
        )


DEFAULT_CONFIGS = {
    config.kind: config
    for config in (
        TrainingConfig(
            "perceptron", perceptron_update, SGD, epochs=3, rate=1.0, burn_in_fraction=0.0
        ),
        TrainingConfig("hinge", hinge_update, AdaGrad, epochs=2, rate=0.12),
        TrainingConfig("crf", crf_update, AdaGrad, epochs=2, rate=0.15, tolerance=TOLERANCE),
        TrainingConfig("memm", memm_update, AdaGrad, epochs=2, rate=0.15, tolerance=TOLERANCE),
    )
}
CLASSIFIER_CONFIG = DEFAULT_CONFIGS["memm"]._replace(
    kind="classifier", epochs=10, rate=0.2, l2=0.05
)
