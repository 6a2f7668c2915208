"""Formatting the scores of `tagtrellis eval` as tables."""

from typing import Any

from tagtrellis_tui.commands.output import Table

type Scores = dict[str, Any]  # the object that --json prints

_SCORE_COLUMN_NAMES = ("precision", "recall", "F1", "gold", "predicted")


def build_score_tables(scores: Scores, includes_per_label: bool) -> list[Table]:
    tables = [Table("", [], _build_summary_rows(scores))]
    if "decoders" in scores:
        return [*tables, _build_decoder_table(scores["decoders"])]
    if "types" in scores:
        title = f"Spans (strict {scores['strict'].upper()})" if scores["strict"] else "Spans"
        named_scores = [*scores["types"].items(), ("micro", scores), ("macro", scores["macro"])]
        rows = [_format_score_row(name or "(no type)", score) for name, score in named_scores]
        tables.append(Table(title, ["type", *_SCORE_COLUMN_NAMES], rows))
    if includes_per_label:
        rows = [
            _format_score_row(label, score) for label, score in scores.get("per_label", {}).items()
        ]
        tables.append(Table("Labels", ["label", *_SCORE_COLUMN_NAMES], rows))
    rows = [
        [confusion["gold"], confusion["predicted"], f"{confusion['count']:,}"]
        for confusion in scores.get("confusions", [])
    ]
    return [*tables, Table("Commonest mistakes", ["gold", "predicted", "count"], rows, 2)]


def _build_summary_rows(scores: Scores) -> list[list[str]]:
    rows = [[key, f"{scores[key]:,}"] for key in ("texts", "sentences", "tokens") if key in scores]
    if "accuracy" in scores:
        rows.append(["accuracy", _format_percentage(scores["accuracy"])])
    for key in "known", "unknown":
        if key in scores and scores[key]["tokens"]:
            name = f"  on {scores[key]['tokens']:,} {key} words"
            rows.append([name, _format_percentage(scores[key]["accuracy"])])
    if "many_to_one" in scores and _has_induced_labels(scores):
        rows.append(["many-to-one accuracy", _format_percentage(scores["many_to_one"])])
    for name in "predicted", "gold":
        if f"{name}_score" in scores:
            rows.append([f"{name} score", _format_total_score(scores, name)])
    for name in "search", "model":
        if f"{name}_error_count" in scores:
            rows.append([f"{name} errors", f"{scores[f'{name}_error_count']:,}"])
    if "perplexity" in scores:
        rows.append(["log-likelihood of the words", f"{float(scores['log_likelihood']):,.4f}"])
        rows.append(["perplexity", f"{float(scores['perplexity']):,.4f}"])
    return rows


def _build_decoder_table(decoder_scores: list[Scores]) -> Table:
    metrics = {"accuracy": "accuracy"} | ({"f1": "F1"} if "f1" in decoder_scores[0] else {})
    rows = [
        [
            scores["decoder"],
            *(_format_percentage(scores[key]) for key in metrics),
            _format_total_score(scores, "predicted"),
            f"{scores['search_error_count']:,}",
            f"{scores['seconds']:.2f}",
        ]
        for scores in decoder_scores
    ]
    return Table(
        "Decoders",
        ["decoder", *metrics.values(), "predicted score", "search errors", "seconds"],
        rows,
    )


def _has_induced_labels(scores: Scores) -> bool:
    """Whether most predictions have a label that is never a gold label."""
    label_scores = scores["per_label"].values()
    return bool(
        2 * sum(row["predicted"] for row in label_scores if not row["gold"]) > scores["tokens"]
    )


def _format_total_score(scores: Scores, name: str) -> str:
    if impossible_count := scores[f"impossible_{name}_count"]:
        return f"-inf ({impossible_count:,} impossible)"
    return f"{scores[f'{name}_score']:,.4f}"


def _format_score_row(name: str, score: Scores) -> list[str]:
    percentages = [_format_percentage(score[key]) for key in ("precision", "recall", "f1")]
    return [name, *percentages, f"{score['gold']:,}", f"{score['predicted']:,}"]


def _format_percentage(fraction: float) -> str:
    return f"{fraction:.2%}"
