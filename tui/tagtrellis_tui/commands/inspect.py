"""`tagtrellis inspect`: print a model's highest-scoring features or words, and transitions."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable
from heapq import nlargest
from math import exp, inf
from operator import itemgetter

from tagtrellis import HMM, START, STOP, After, Classifier, LinearModel, TrigramHMM, load
from tagtrellis.storage.model_file import Model
from tagtrellis.transitions import Scores, State
from tagtrellis_tui.commands import options, output, user_features
from tagtrellis_tui.commands.decoding import parse_label_subset
from tagtrellis_tui.commands.output import Table


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("model", metavar="MODEL", help=options.MODEL_HELP)
    add_argument(
        "--top",
        type=options.parse_count,
        default=5,
        metavar="N",
        help="the number of entries for each label (default: %(default)s)",
    )
    user_features.add_option(parser)
    add_argument("--labels", metavar="A,B,...", help="show only these labels")
    add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    model = load(args.model, **user_features.load_functions(args.features))
    labels = model.labels if args.labels is None else parse_label_subset(args.labels, model.labels)
    features = {
        label: _select_top_entries(_iter_feature_scores(model, label), args.top) for label in labels
    }
    source_states = labels if args.labels is not None else [START, *labels]
    transitions = [
        (
            context,
            _select_top_entries(((str(label), value) for label, value in row.items()), args.top),
        )
        for previous_state in source_states
        for context, row in _list_transitions(model, previous_state)
    ]
    unit, feature_type = (
        ("probability", "word") if isinstance(model, HMM | TrigramHMM) else ("weight", "feature")
    )
    start: dict[str, float] = {}
    if isinstance(model, HMM | TrigramHMM):
        scores = (
            model.start if isinstance(model, HMM) else model.compute_next_tag_scores(START, START)
        )
        start = {label: exp(scores.get(label, -inf)) for label in labels}
    if args.json:
        metadata: dict[str, object] = {"kind": model.kind, "labels": model.labels, "unit": unit}
        if start:
            metadata["start"] = start
        print(
            output.format_json_line(metadata | {"features": features, "transitions": transitions}),
            end="",
        )
        return 0
    output.print_tables(
        Table("", [], _summarize_model(model), 2),
        Table(
            "Start", ["label", "probability"], [[label, f"{p:.4f}"] for label, p in start.items()]
        ),
        Table(
            f"Top {feature_type}s", ["label", feature_type, unit], _format_rows(features.items()), 2
        ),
        Table("Top transitions", ["from", "to", unit], _format_rows(transitions), 2),
    )
    return 0


def _summarize_model(model: Model) -> list[list[str]]:
    rows = [["kind", model.kind], ["labels", f"{len(model.labels):,}"]]
    if isinstance(model, LinearModel | Classifier):
        rows.append(["features", f"{len(getattr(model, 'hidden', model.weights)):,}"])
    else:
        rows.append(["symbols", f"{len(model.emissions_by_symbol):,}"])
    if isinstance(model, TrigramHMM):
        rows.append(["λ1 λ2 λ3", " ".join(f"{weight:.4f}" for weight in model.mix)])
    if not isinstance(model, Classifier) and model.scheme:
        rows.append(["span scheme", model.scheme])
    return rows


def _iter_feature_scores(model: Model, label: str) -> Iterable[tuple[str, float]]:
    """Yield the emission probabilities of `label` if `model` is an HMM, and otherwise its positive
    feature weights.
    """
    if isinstance(model, HMM | TrigramHMM):
        columns = model.emissions_by_symbol.items()
        return ((str(symbol), exp(tags[label])) for symbol, tags in columns if label in tags)
    label_index = model.labels.index(label)
    weights = (
        (f"hidden unit {feature + 1}" if isinstance(feature, int) else feature, row[label_index])
        for feature, row in model.weights.items()
    )
    return ((name, weight) for name, weight in weights if weight > 0 and isinstance(name, str))


def _list_transitions(model: Model, previous_state: State) -> list[tuple[str, Scores]]:
    """Return the name of the context `previous_state`, and the scores of its outgoing transitions
    in `model`.

    A trigram HMM uses its most frequent pair that ends in `previous_state`. A classifier has none.
    """
    if isinstance(model, Classifier):
        return []
    if isinstance(model, TrigramHMM):
        predecessor_counts: Counter[State] = Counter()
        for (first_state, second_state, _), count in model.trigrams.items():
            predecessor_counts[first_state] += count if second_state == previous_state else 0
        [(predecessor, _)] = predecessor_counts.most_common(1)
        scores = model.compute_next_tag_scores(predecessor, previous_state)
        return [(f"{predecessor} {previous_state}", _exponentiate_scores(scores))]
    row: dict[State, float]
    if isinstance(model, LinearModel):
        row = dict(model.row(After(previous_state)))
        if previous_state is not START and STOP in model.weights:
            row[STOP] = model.row(STOP)[previous_state]
        return [(str(previous_state), row)]
    if previous_state is START:
        return [(str(START), _exponentiate_scores(model.start))]
    row = {label: model.transition[previous_state, label] for label in model.labels}
    return [
        (
            previous_state,
            _exponentiate_scores(row | {STOP: model.stop[previous_state] if model.stop else -inf}),
        )
    ]


def _exponentiate_scores(scores: Scores) -> Scores:
    return {label: exp(score) for label, score in scores.items() if score > -inf}


def _select_top_entries(
    entries: Iterable[tuple[str, float]], entry_count: int
) -> list[tuple[str, float]]:
    return nlargest(entry_count, entries, key=itemgetter(1))


def _format_rows(groups: Iterable[tuple[str, list[tuple[str, float]]]]) -> list[list[str]]:
    return [[group, name, f"{value:.4f}"] for group, entries in groups for name, value in entries]
