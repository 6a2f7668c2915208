"""The decoder and constraint options that `tag` and `eval` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tagtrellis import Trellis, decode, memory, only_labels, pinned, valid_spans
from tagtrellis.corpus.reader import get_label_name
from tagtrellis.errors import InputError
from tagtrellis.inference.constraints import SCHEMES
from tagtrellis.inference.decoders import Labelling
from tagtrellis.models.tagger import Tagger
from tagtrellis_tui.commands import options
from tagtrellis_tui.commands.decoder_options import (
    DecoderChoice,
    add_decoder_options,
    list_decoder_choices,
)

MAX_LISTED_LABEL_COUNT = 60  # in an error message


def add_decoding_options(parser: ArgumentParser, is_repeatable: bool = False) -> None:
    group = parser.add_argument_group("decoding")
    add_decoder_options(group, is_repeatable)
    add_argument = group.add_argument
    add_argument(
        "--labels", metavar="A,B,...", help="allow only these labels, separated by commas or spaces"
    )
    add_argument(
        "--constrain",
        choices=[*SCHEMES, "none"],
        help="allow only valid spans (default: the scheme of the training corpus)",
    )
    options.add_seed(parser)


class SentenceDecoder:
    """A model with the constraints and the decoders that the command-line options select."""

    def __init__(self, model: Tagger, args: Namespace) -> None:
        self.choices = list_decoder_choices(args)
        decoder_names = {choice.name for choice in self.choices}
        self.scheme = None if args.constrain == "none" else args.constrain
        if args.constrain is not None:
            model = replace(model, scheme=None)
        self.model, self.seed = model, args.seed
        self.bytes_per_cell = memory.SEARCH_BYTES_PER_CELL
        if "posterior" in decoder_names or getattr(args, "marginals", False):
            self.bytes_per_cell = memory.MARGINALS_BYTES_PER_CELL
        self.name_by_label = {
            label: get_label_name(label, args.label_names)
            for label in model.labels
            if args.label_names
        }
        self.labels = [self.name_by_label.get(label) or label for label in model.labels]
        self.allowed_labels = (
            None if args.labels is None else parse_label_subset(args.labels, self.labels)
        )

    def build_trellis(self, words: Sequence[str], pins: Mapping[int, str] | None = None) -> Trellis:
        trellis = self.model.trellis(words)
        memory.check_trellis_memory(trellis.emission, self.bytes_per_cell)
        if self.name_by_label:
            get_numeric_label = trellis.label
            trellis = replace(
                trellis,
                labels=self.labels,
                label=lambda state: self.name_by_label[get_numeric_label(state)],
            )
        if self.scheme is not None:
            trellis = valid_spans(trellis, self.scheme)
        if self.allowed_labels is not None:
            trellis = only_labels(trellis, self.allowed_labels)
        return pinned(trellis, pins) if pins else trellis

    def decode_trellis(self, trellis: Trellis, choice: DecoderChoice) -> Labelling:
        return decode(trellis, choice.name, seed=self.seed, **choice.settings)


def parse_label_subset(text: str, model_labels: Sequence[str]) -> list[str]:
    """Parse `text`, the value of --labels. Raise InputError for a label not in `model_labels`."""
    labels = options.parse_list(text, literal_items=model_labels)
    for label in labels or [text]:
        if label not in model_labels:
            label_listing = " ".join(model_labels[:MAX_LISTED_LABEL_COUNT])
            if len(model_labels) > MAX_LISTED_LABEL_COUNT:
                label_listing += " ..."
            raise InputError(
                f"--labels: the model has no label {label!r}; its labels are {label_listing}"
            )
    return labels
