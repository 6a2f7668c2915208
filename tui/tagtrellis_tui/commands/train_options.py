"""The options of `tagtrellis train` for each model kind. The defaults come from the trainers."""

from argparse import ArgumentParser
from typing import Any
lazy import textwrap

from tagtrellis import train_baum_welch, train_gibbs, train_hmm
from tagtrellis.learning import symbol_counts
from tagtrellis.learning.config import (
    CLASSIFIER_CONFIG,
    DEFAULT_CONFIGS,
    LARGE_CORPUS_TOKEN_COUNT,
    MAX_EPOCH_COUNT,
    MIN_TOKEN_COUNT,
)
from tagtrellis.learning.neural import DEFAULT_UNIT_COUNT, LOSSES, NEURAL_CONFIG
from tagtrellis.learning.pieces import MAX_UNSPLIT_PIECE_COUNT
from tagtrellis.learning.unsupervised.baum_welch import PRIOR_WEIGHT, TABLE_NAMES
from tagtrellis_tui.commands import options, user_features
from tagtrellis_tui.commands.options import (
    parse_count,
    parse_count_or_zero,
    parse_non_negative,
    parse_positive,
)

_DISABLING_FLAG = {"action": "store_false", "default": None}
_ENABLING_FLAG = {"action": "store_true", "default": None}

# Each option with its help text and argparse arguments. An omitted option has the value None.
_OPTION_SPECS: dict[str, tuple[str, dict[str, Any]]] = {
    "--k": ("add-k smoothing for every table; 0 disables smoothing", {"type": parse_non_negative}),
    "--start-k": ("k for the start table", {"type": parse_non_negative}),
    "--transition-k": ("k for the transition table", {"type": parse_non_negative}),
    "--emission-k": (
        "k for the emission table (default: 0.1, or 0 with --unknown classes)",
        {"type": parse_non_negative},
    ),
    "--no-stop": ("omit the stop probabilities", {"dest": "stop", **_DISABLING_FLAG}),
    "--unknown": (
        "map an unknown word to its shape and suffix class, to <UNK>, or to probability 0 "
        "(default: classes)",
        {"choices": symbol_counts.UNKNOWN_WORD_METHODS},
    ),
    "--rare": (
        "estimate unknown words from the words that occur at most N times",
        {"type": parse_count_or_zero},
    ),
    "--unknown-fraction": (
        "replace this fraction of the word types with <UNK>, the rarest first",
        {"type": parse_non_negative},
    ),
    "--labels": (
        "the tag set, in order, including any tags that the corpus lacks",
        {"type": lambda text: options.parse_list(text, literal_items=[","])},
    ),
    "--no-constrain": (
        "do not constrain decoding to valid spans",
        {"dest": "constrain", **_DISABLING_FLAG},
    ),
    "--epochs": (
        f"the number of epochs; the default increases, up to {MAX_EPOCH_COUNT}, for as long as "
        f"epochs × tokens is at most {MIN_TOKEN_COUNT:,}",
        {"type": parse_count},
    ),
    "--rate": ("the learning rate", {"type": parse_positive}),
    "--l2": ("the weight of the L2 penalty", {"type": parse_non_negative}),
    "--no-shuffle": (
        "do not shuffle the corpus between epochs",
        {"dest": "shuffle", **_DISABLING_FLAG},
    ),
    "--dev": (
        "evaluate each epoch on this development set, and keep the best epoch",
        {"type": options.resolve_corpus_path},
    ),
    "--init": ("the initial model", {}),
    "--clusters": ("add word classes, saved by `tagtrellis cluster`, as features", {}),
    "--features": (user_features.FEATURES_HELP, {}),
    "--template": ("a CRF++ template file, which replaces the default features", {}),
    "--tolerance": (
        "omit from an update each label whose probability is below N times the largest",
        {"type": parse_non_negative},
    ),
    "--min-count": (
        "drop features that occur fewer than N times (default: 1; for crf and memm with the "
        f"default features, 2 if there are at least {LARGE_CORPUS_TOKEN_COUNT:,} tokens)",
        {"type": parse_count},
    ),
    "--piece-length": (
        f"split a sequence of over {MAX_UNSPLIT_PIECE_COUNT} * N tokens into pieces of N tokens",
        {"type": parse_count},
    ),
    "--no-start-stop": (
        "keep the start and stop weights at 0",
        {"dest": "start_stop", **_DISABLING_FLAG},
    ),
    "--loss": (
        "the hinge loss, or the log loss, whose marginals are calibrated",
        {"choices": LOSSES},
    ),
    "--units": ("the number of hidden units", {"type": parse_count}),
    "--fix": (
        "do not update this table; repeatable",
        {"dest": "fixed", "action": "append", "choices": TABLE_NAMES},
    ),
    "--prior-weight": (
        "pseudo-counts per table entry, in proportion to the --init model; 0 disables the prior "
        f"(default: {PRIOR_WEIGHT:g} if that model accepts unknown words and --k is unset, else 0)",
        {"type": parse_non_negative},
    ),
    "--states": ("initialize random tables with N states", {"type": parse_count}),
    "--iterations": ("the number of iterations", {"type": parse_count_or_zero}),
    "--partly-labelled": (
        "use the labels in the corpus as constraints (default: ignore them)",
        _ENABLING_FLAG,
    ),
    "--alpha": ("the Dirichlet prior on transitions", {"type": parse_positive}),
    "--beta": ("the Dirichlet prior on emissions", {"type": parse_positive}),
}
_FILE_METAVARS = {
    "--dev": "FILE",
    "--init": "MODEL",
    "--clusters": "MODEL",
    "--features": "FILE.py",
    "--template": "FILE",
    "--labels": "A,B,...",
}

_SGD_OPTIONS = "--epochs --rate --l2 --no-shuffle --dev --init"
_LINEAR_OPTIONS = (
    _SGD_OPTIONS
    + " --features --template --clusters --min-count --piece-length --no-start-stop --no-constrain"
)

# Each model kind with its summary and its options.
MODEL_KINDS = {
    "hmm": (
        "a hidden Markov model, by counting",
        "--k --start-k --transition-k --emission-k --no-stop --unknown --rare "
        "--unknown-fraction --labels --no-constrain",
    ),
    "trigram": ("a trigram HMM, by counting and deleted interpolation", "--rare --no-constrain"),
    "memm": ("a maximum-entropy Markov model", _LINEAR_OPTIONS + " --tolerance"),
    "crf": ("a conditional random field, with the log loss", _LINEAR_OPTIONS + " --tolerance"),
    "perceptron": ("the averaged structured perceptron", _LINEAR_OPTIONS),
    "hinge": ("a max-margin tagger, with the structured hinge loss", _LINEAR_OPTIONS),
    "neural": ("a tagger with one hidden layer", _LINEAR_OPTIONS + " --loss --units"),
    "classifier": (
        "logistic regression, on lines of a label, a tab and a text",
        _SGD_OPTIONS + " --tolerance",
    ),
    "baum-welch": (
        "an HMM from unlabelled text, by expectation maximisation",
        "--init --states --iterations --k --prior-weight --fix --no-stop --partly-labelled",
    ),
    "gibbs": (
        "an HMM from unlabelled text, by collapsed Gibbs sampling",
        "--states --iterations --alpha --beta --partly-labelled",
    ),
}

_DEFAULTS_BY_KIND: dict[str, dict[str, Any] | None] = {
    "hmm": train_hmm.__kwdefaults__,
    "baum-welch": train_baum_welch.__kwdefaults__,
    "gibbs": train_gibbs.__kwdefaults__,
    "neural": NEURAL_CONFIG._asdict() | {"loss": "hinge", "units": DEFAULT_UNIT_COUNT},
    "classifier": CLASSIFIER_CONFIG._asdict(),
    **{kind: config._asdict() for kind, config in DEFAULT_CONFIGS.items()},
}


def add_training_options(parser: ArgumentParser, kind: str) -> None:
    """Add the training options of `kind`, and store their names in `args.settings`."""
    group, setting_names = parser.add_argument_group("training options"), []
    for flag in MODEL_KINDS[kind][1].split():
        help_text, argument_spec = _OPTION_SPECS[flag]
        if flag in _FILE_METAVARS or "type" in argument_spec:
            argument_spec = {**argument_spec, "metavar": _FILE_METAVARS.get(flag, "N")}
        default = (_DEFAULTS_BY_KIND.get(kind) or {}).get(flag[2:].replace("-", "_"))
        suffix = "" if default is None or "(default" in help_text else f" (default: {default})"
        setting_names.append(
            group.add_argument(flag, help=help_text + suffix, **argument_spec).dest
        )
    parser.set_defaults(settings=setting_names)


def format_options_by_kind() -> str:
    """Return the section of `train --help` that lists the training options of each kind."""
    wrapper = textwrap.TextWrapper(width=78, subsequent_indent=" " * 14, break_on_hyphens=False)
    return "\n".join(
        wrapper.fill(f"  {kind:<12}{flags}") for kind, (_, flags) in MODEL_KINDS.items()
    )
