"""Progress reports from a trainer to its caller. No trainer prints anything."""

from collections.abc import Callable
from typing import NamedTuple


class Progress(NamedTuple):
    """Training progress in one epoch, a pass over the corpus. At its end, `done == total`."""

    epoch: int  # from 1; an epoch 0 describes the model that training starts from
    epochs: int
    done: int  # sentences
    total: int
    objective: float | None = None  # the epoch's summed loss, or a log-likelihood
    dev_score: float | None = None  # span F1 for span labels, else accuracy


type ProgressCallback = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """Default `report` callback: discard `progress`."""


def bind_epoch(report_progress: ProgressCallback, epoch: int, epoch_count: int) -> ProgressCallback:
    """Return a callback that calls `report_progress` with `epoch` and `epoch_count` filled in."""
    return lambda progress: report_progress(progress._replace(epoch=epoch, epochs=epoch_count))
