"""Training a linear model or an MEMM: configuration, feature extraction and the epoch loop.

>>> corpus = [[("owls", "N"), ("hunt", "V")], [("mice", "N"), ("hide", "V")]]
>>> train_linear(corpus, "crf").tag(["owls", "hide"])
['N', 'V']
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from math import inf
from typing import Any

from tagtrellis import memory, validation
from tagtrellis.errors import InputError, InputTypeError
from tagtrellis.features.columns import build_default_features
from tagtrellis.features.functions import EdgeFeatures, Features, validate_feature_functions
from tagtrellis.features.tag_dictionary import (
    build_tag_dictionary,
    count_tags,
    iter_jackknife_folds,
)
from tagtrellis.features.window import WindowFeatures
from tagtrellis.inference.constraints import infer_scheme, iter_label_pairs
from tagtrellis.learning.config import DEFAULT_CONFIGS, TrainingConfig
from tagtrellis.learning.epochs import fit_model
from tagtrellis.learning.evaluation import build_scorer
from tagtrellis.learning.pieces import (
    PIECE_LENGTH,
    Example,
    Piece,
    build_example,
    remove_rare_features,
    split_into_pieces,
)
from tagtrellis.learning.progress import ProgressCallback, ignore_progress
from tagtrellis.learning.sentences import (
    Sentence,
    collect_labels,
    get_labels,
    get_words,
    validate_corpus,
)
from tagtrellis.models.linear import LinearModel, build_sentence_features
from tagtrellis.models.memm import MEMM
from tagtrellis.models.neural import NeuralTagger
from tagtrellis.tokens import check_column_tokens, collect_common_values, parse_column_names
from tagtrellis.validation import check_strings

type Folds = Iterable[tuple[Sequence[Piece], Features]]


def train_linear(
    corpus: Iterable[Sentence],
    kind: str = "crf",
    *,
    features: Features | None = None,
    edge_features: EdgeFeatures | None = None,
    feature_columns: Sequence[str | int] | None = None,
    clusters: Mapping[str, str] | None = None,
    epochs: int | None = None,
    rate: float | None = None,
    l2: float | None = None,
    tolerance: float | None = None,
    min_count: int | None = None,
    piece_length: int = PIECE_LENGTH,
    seed: int | None = 0,
    dev: Iterable[Sentence] | None = None,
    init: LinearModel | None = None,
    start_stop: bool = True,
    constrain: bool = True,
    report: ProgressCallback = ignore_progress,
) -> LinearModel:
    """Train a model of `kind` ("crf", "perceptron", "hinge" or "memm") on `corpus`. An option that
    is None takes its default from config.py.

    `seed` shuffles each epoch, and None keeps the corpus's order. With `dev`, the best epoch is
    kept. `init` is a model to continue from, with its features. Without `start_stop` those two rows
    of weights stay 0. A feature that occurs less than `min_count` times gets no weights. crf.py
    explains `tolerance`, pieces.py `piece_length`, and features/columns.py `feature_columns`.
    """
    if kind not in list(DEFAULT_CONFIGS):
        raise InputError(f"kind must be one of {', '.join(DEFAULT_CONFIGS)}, got {kind!r:.60}")
    sentences = validate_corpus(corpus)
    config = DEFAULT_CONFIGS[kind]._replace(seed=seed, start_stop=start_stop, constrain=constrain)
    config = config.apply_settings(
        sum(map(len, sentences)), features=features, edge_features=edge_features, clusters=clusters,
        epochs=epochs, rate=rate, l2=l2, tolerance=tolerance, piece_length=piece_length, init=init,
        min_count=min_count, report_progress=report, feature_columns=feature_columns,
    )  # fmt: skip
    model_fields, examples, feature_count = prepare_examples(sentences, config)
    check_training_memory(sentences, feature_count, len(model_fields["labels"]), config)
    build_model = partial(MEMM if kind == "memm" else LinearModel, kind=kind, **model_fields)
    optimizer = config.optimizer_class(
        model_fields["labels"], config.rate, init.weights if init else None
    )
    score_on_dev = None if dev is None else build_scorer(validate_corpus(dev))
    return fit_model(
        examples, config, optimizer, lambda weights: build_model(weights=weights), score_on_dev
    )


def prepare_examples(
    sentences: Sequence[Sentence], config: TrainingConfig
) -> tuple[dict[str, Any], list[Example], int]:
    """Return the model fields except the weights, the examples of `sentences`, and their number of
    distinct features.
    """
    memory.check_corpus_memory(sum(map(len, sentences)))
    config = inherit_initial_model(config)
    labels = collect_labels(sentences, config.init.labels if config.init else ())
    pieces = split_into_pieces(sentences, config.piece_length)
    validation.check_cell_count(max(len(piece.span) for piece in pieces), len(labels))
    column_names, common_values = config.feature_columns, []
    if column_names:
        tokens = list(chain(*map(get_words, sentences)))
        check_column_tokens(tokens, column_names)
        common_values = [collect_common_values(tokens, n + 1) for n in range(len(column_names))]
    features, folds = split_into_folds(pieces, config.features, config.clusters, column_names)
    validate_feature_functions(features, config.edge_features)
    examples, feature_count = build_examples(folds, config)
    model_fields = {
        "labels": labels,
        "features": features,
        "edge_features": config.edge_features,
        "feature_columns": column_names,
        "common_values": tuple(common_values),
        "vocabulary": collect_vocabulary(sentences, config.init, bool(column_names)),
        "scheme": find_span_scheme(sentences, config.init) if config.constrain else None,
    }
    return model_fields, examples, feature_count


def inherit_initial_model(config: TrainingConfig) -> TrainingConfig:
    """Return `config`, with the feature functions and columns of `config.init` as defaults."""
    column_names = parse_column_names(config.feature_columns) if config.feature_columns else ()
    if config.init is None:
        return config._replace(feature_columns=column_names)
    validate_initial_model(config.init, config.kind)
    return config._replace(
        features=config.features or config.init.features,
        edge_features=config.edge_features or config.init.edge_features,
        feature_columns=column_names or tuple(config.init.feature_columns),
    )


def build_examples(folds: Folds, config: TrainingConfig) -> tuple[list[Example], int]:
    """Return an example for each piece of `folds`, and the number of features that are kept."""
    examples, feature_names = [], dict[str, str]()
    for fold, features in folds:
        for piece in fold:
            sentence_features = build_sentence_features(piece.words, features, config.edge_features)
            examples.append(
                build_example(piece, sentence_features, config.start_stop, feature_names)
            )
    for name in feature_names:
        if not isinstance(name, str):
            raise InputTypeError(f"a feature's name must be a string, got {name!r:.60}")
    if config.min_count == 1:
        return examples, len(feature_names)
    # A feature with initial weights must fire in training, as it will in tagging.
    initial_weights = config.init.weights if config.init else {}
    if isinstance(config.init, NeuralTagger):
        initial_weights = config.init.hidden
    return examples, remove_rare_features(examples, config.min_count, initial_weights)


def check_training_memory(
    sentences: Sequence[Sentence], feature_count: int, row_width: int, config: TrainingConfig
) -> None:
    """Raise LimitError if `feature_count` rows of `row_width` weights exceed the memory limit. If
    `config` predicts one path, only the features of errors get a row: about a quarter.
    """
    row_count = feature_count // 4 if config.tolerance is None else feature_count
    memory.check_weights_memory(sum(map(len, sentences)), row_count, row_width)


def split_into_folds(
    pieces: Sequence[Piece],
    custom_features: Features | None,
    clusters: Mapping[str, str] | None,
    column_names: Sequence[str] = (),
) -> tuple[Features, Folds]:
    """Return the model's feature function, and each fold of `pieces` with its training features."""
    if custom_features is not None:
        if clusters:
            raise InputError(
                "clusters extend the default features, so features and init must be None"
            )
        return custom_features, [(pieces, custom_features)]
    build_features: Callable[[Mapping[str, str]], Features]
    if column_names:
        build_features = partial(build_default_features, column_names, clusters or {})
    else:
        check_strings(piece.words[i] for piece in pieces for i in piece.span)
        build_features = partial(WindowFeatures, clusters=clusters or {})
    folds = (
        (fold, build_features(dictionary)) for fold, dictionary in iter_jackknife_folds(pieces)
    )
    return build_features(build_tag_dictionary(count_tags(pieces))), folds


def validate_initial_model(initial_model: LinearModel, kind: str) -> None:
    is_neural = kind == "neural"
    if not isinstance(initial_model, LinearModel) or (initial_model.kind == "neural") != is_neural:
        raise InputError(f"a {kind} cannot continue from a model of kind {initial_model.kind}")
    if any(-inf in row for row in initial_model.weights.values()):
        raise InputError(
            "training cannot continue from weights of -inf in init, as in a converted HMM"
        )


def collect_vocabulary(
    sentences: Iterable[Sentence], initial_model: LinearModel | None, has_columns: bool
) -> frozenset[str]:
    """Return the words of `sentences`, and the vocabulary of any `initial_model`."""
    words = (token[0] if has_columns else token for token, _ in chain(*sentences))
    known_words = initial_model.vocabulary if initial_model else ()
    return frozenset(word for word in chain(known_words, words) if isinstance(word, str))


def find_span_scheme(
    sentences: Iterable[Sentence], initial_model: LinearModel | None
) -> str | None:
    scheme = infer_scheme(set(iter_label_pairs(map(get_labels, sentences))))
    return scheme if initial_model is None or initial_model.scheme == scheme else None
