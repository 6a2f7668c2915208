"""Arguments, progress reports and model saving, which `train` and `cluster` share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from tagtrellis.learning.progress import Progress, ProgressCallback
from tagtrellis.storage.model_file import Model, save
from tagtrellis_tui.commands import options, output


def add_training_files(parser: ArgumentParser, *, is_output_required: bool) -> None:
    parser.add_argument(
        "corpus",
        metavar="CORPUS",
        nargs="+",
        type=options.resolve_corpus_path,
        help="a corpus file, - for standard input, or `tiny` for the bundled corpus",
    )
    parser.add_argument(
        "--output",
        "-o",
        metavar="FILE",
        type=_parse_model_path,
        required=is_output_required,
        help="the output model file: JSON, gzipped if the name ends in .gz",
    )


@contextmanager
def report_training(epoch_name: str, objective_name: str) -> Iterator[ProgressCallback]:
    """Yield a callback that updates the progress bar, and prints a line with `epoch_name` and
    `objective_name` after each epoch.
    """
    first_epoch = 1

    def report_progress(progress: Progress) -> None:
        nonlocal first_epoch
        first_epoch = min(first_epoch, progress.epoch)
        completed_epoch_count = progress.epoch - first_epoch + progress.done / progress.total
        update_progress(completed_epoch_count / (progress.epochs - first_epoch + 1))
        if progress.objective is not None:
            line = (
                f"{epoch_name} {progress.epoch}/{progress.epochs}  "
                f"{objective_name} {progress.objective:.12g}"
            )
            dev_suffix = "" if progress.dev_score is None else f"  dev {progress.dev_score:.2%}"
            output.print_message(line + dev_suffix)

    with output.show_progress("training", 1) as update_progress:
        yield report_progress


def save_model(model: Model, path: str) -> None:
    save(model, path)
    output.print_message(f"saved {path}: {model.kind}, {len(model.labels):,} labels")


def _parse_model_path(text: str) -> str:
    if text == "-":
        raise ArgumentTypeError(f"must be a file name, got {text!r} (standard output)")
    return text
