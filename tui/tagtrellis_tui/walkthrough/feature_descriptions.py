"""English descriptions of built-in features. User-defined features keep their own names."""

from tagtrellis import BIAS, START, STOP, After, LinearModel, WindowFeatures
from tagtrellis.features.columns import ColumnFeatures
from tagtrellis.features.functions import Feature
from tagtrellis.features.templates import TemplateFeatures, parse_terms
from tagtrellis.features.window import UNKNOWN_ENTRY

OFFSET_PREFIXES = {"": "", "-1": "previous word ", "+1": "next word "}
DESCRIPTION_TEMPLATES = {
    "bias": "bias",
    "word": "is {}",
    "spelling": "spelled {}",
    "prefix": "starts with {}-",
    "suffix": "ends in -{}",
    "ending": "ends in -{}",
    "capitalised": "is capitalised",
    "shape": "looks like {}",
    "length": "has {} letters",
    "position": "is at position {}",
    "last": "is last",
    "previous": "previous label is {}",
    "tags": "was seen as {}",
    "cluster": "is in cluster {}",
    "shapes": "three words look like {}",
    "shape,suffix": "shape and ending are {}",
    "tags in another case": "in another case was seen as {}",
    "tags of the stem": "stem and ending are {}",
    "-1:word,word": "ends the pair {}",
    "word,+1:word": "starts the pair {}",
    "word,+1:usual tag": "word and next usual tag are {}",
    "-2:usual tag,-1:usual tag": "two words before are usually {}",
    "+1:usual tag,+2:usual tag": "two words after are usually {}",
}


def describe_feature(model: LinearModel, feature: Feature) -> str:
    """Return a description of `feature`, such as "previous word is the" for `-1:word=the`."""
    if isinstance(feature, After):
        return (
            "first word"
            if feature.previous is START
            else _format_template("", "previous", feature[0])
        )
    if isinstance(feature, int):
        return f"hidden unit {feature + 1}"
    if not isinstance(feature, str):
        return {STOP: "last word", BIAS: "bias"}.get(feature, str(feature))
    functions = model.features, model.edge_features
    if any(
        isinstance(function, TemplateFeatures) and feature in function.terms
        for function in functions
    ):
        return _describe_template_feature(feature)
    window = model.features.window if isinstance(model.features, ColumnFeatures) else model.features
    return _describe_window_feature(feature) if isinstance(window, WindowFeatures) else feature


def _describe_template_feature(name: str) -> str:
    return " and ".join(
        _format_template(f"{offset:+}" if offset else "", template.rstrip("="), text)
        for offset, template, text in parse_terms(name)
    )


def _describe_window_feature(name: str) -> str:
    template, separator, text = name.partition("=")
    offset, _, base_template = (
        ("", "", template) if template in DESCRIPTION_TEMPLATES else template.partition(":")
    )
    if not separator or offset not in OFFSET_PREFIXES or base_template not in DESCRIPTION_TEMPLATES:
        return name
    if offset and not text:
        return f"no {OFFSET_PREFIXES[offset]}({base_template})"
    if base_template.startswith("tags") and text.partition(" ")[0] == UNKNOWN_ENTRY:
        subject = OFFSET_PREFIXES[offset] or "word "
        return f"{subject}was never seen{base_template.removeprefix('tags')}"
    text = " ".join(part or "(none)" for part in text.split(" "))  # outside the sentence
    return _format_template(
        offset, base_template, text.replace("|", " or ") if "tags" in base_template else text
    )


def _format_template(offset: str, template: str, text: str) -> str:
    phrase = (
        DESCRIPTION_TEMPLATES[template].format(text) if text or template != "length" else "length"
    )
    needs_subject = template == "word" or template in ("position", "last", "capitalised")
    if offset:
        return OFFSET_PREFIXES[offset] + phrase
    return f"word {phrase}" if needs_subject else phrase
