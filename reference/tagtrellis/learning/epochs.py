"""The training loop of all discriminative models, which differ only in their update function.

Convention: the L2 penalty takes one step at the start of each epoch, as if it were one more
sentence. An epoch's loss is the sum of those losses, each taken just before its own update.
"""

from collections.abc import Callable
from math import ceil, inf
from random import Random
from typing import Any

from tagtrellis.learning.config import TrainingConfig
from tagtrellis.learning.optimizers import SGD, LayerOptimizers
from tagtrellis.learning.pieces import Example
from tagtrellis.learning.progress import Progress, ProgressCallback, bind_epoch


def run_epoch(
    examples: list[Example],
    config: TrainingConfig,
    optimizer: SGD | LayerOptimizers,
    report_progress: ProgressCallback,
) -> float:
    """Update `optimizer` once for each of `examples`, and return the total loss."""
    loss = optimizer.apply_l2_penalty(config.l2) if config.l2 else 0.0
    for example_index, (sentence, gold) in enumerate(examples):
        if example_index % 100 == 0:
            report_progress(Progress(1, 1, example_index, len(examples)))
        loss += config.update_weights(sentence, gold, optimizer).value
    return loss


def fit_model[Model](
    examples: list[Example],
    config: TrainingConfig,
    optimizer: SGD | LayerOptimizers,
    build_model: Callable[[Any], Model],
    score_on_dev: Callable[[Model], float] | None,
) -> Model:
    """Train on `examples`, and return `build_model` of the averaged weights: those of the last
    epoch or, if `score_on_dev` is given, of the highest-scoring epoch.
    """
    random, best_model, best_score = Random(config.seed), None, -inf
    report_progress = config.report_progress
    for epoch in range(1, config.epochs + 1):
        if config.seed is not None:
            random.shuffle(examples)
        loss = run_epoch(
            examples, config, optimizer, bind_epoch(report_progress, epoch, config.epochs)
        )
        score = None
        if score_on_dev:
            model = build_model(optimizer.average())
            if (score := score_on_dev(model)) >= best_score:
                best_model, best_score = model, score
        report_progress(Progress(epoch, config.epochs, len(examples), len(examples), loss, score))
        if epoch == ceil(config.burn_in_fraction * config.epochs) and epoch < config.epochs:
            optimizer.restart_average()
    return best_model or build_model(optimizer.average())
