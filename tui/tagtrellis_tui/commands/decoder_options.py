"""The options that select a decoder and its settings, for `tag`, `eval` and `walk`."""

from argparse import Namespace
from itertools import product
from typing import Any, NamedTuple

from tagtrellis.errors import InputError
from tagtrellis.inference.decoders import DECODERS, GIBBS_ESTIMATES, decode
from tagtrellis.inference.gibbs import INITIAL_PATHS
from tagtrellis_tui.commands.options import parse_count, parse_non_negative


class SettingSpec(NamedTuple):
    decoder: str
    flags: str
    help_text: str
    arguments: dict[str, Any]  # for argparse


# Each keyword argument of `decode`, with the option that sets it.
SETTING_SPECS = {
    "width": SettingSpec(
        "beam", "--width --beam-width", "the beam width", {"type": parse_count, "metavar": "K"}
    ),
    "recombine": SettingSpec(
        "beam",
        "--no-recombine",
        "keep whole paths in the beam, even if they end in the same label",
        {"action": "append_const", "const": False},
    ),
    "samples": SettingSpec(
        "gibbs", "--samples", "the number of Gibbs sweeps", {"type": parse_count, "metavar": "N"}
    ),
    "start": SettingSpec(
        "gibbs", "--start", "the initial path of Gibbs sampling", {"choices": INITIAL_PATHS}
    ),
    "inverse_temperature": SettingSpec(
        "gibbs",
        "--inverse-temperature",
        "multiply the scores by this in Gibbs sampling",
        {"type": parse_non_negative, "metavar": "B"},
    ),
    "anneal": SettingSpec(
        "gibbs",
        "--anneal",
        "add this to the inverse temperature after each sweep",
        {"type": parse_non_negative, "metavar": "STEP"},
    ),
    "estimate": SettingSpec(
        "gibbs",
        "--estimate",
        "return each word's most frequent label (minimum Bayes risk), or the last sample",
        {"choices": GIBBS_ESTIMATES},
    ),
}


class DecoderChoice(NamedTuple):
    name: str
    settings: dict[str, Any]  # keyword arguments of `decode`

    def format_options(self) -> str:
        """Return the decoder's name and its options, such as "beam --width 2"."""
        parts = [self.name]
        for name, value in self.settings.items():
            parts.append("--recombine" if value is True else SETTING_SPECS[name].flags.split()[0])
            if not isinstance(value, bool):
                parts.append(f"{value:g}" if isinstance(value, float) else str(value))
        return " ".join(parts)


def add_decoder_options(group: Any, is_repeatable: bool) -> None:
    """Add --decoder and every setting to the argument `group`."""
    note = "; repeat it, or a setting, to compare decoders" if is_repeatable else ""
    group.add_argument(
        "--decoder",
        choices=DECODERS,
        action="append",
        help=f"the decoding algorithm (default: viterbi){note}",
    )
    for name in SETTING_SPECS:
        add_setting(group, name, (decode.__kwdefaults__ or {})[name])
    if is_repeatable:
        help_text = "with --no-recombine, compare both kinds of beam"
        group.add_argument("--recombine", action="append_const", const=True, help=help_text)


def add_setting(group: Any, name: str, default: object) -> None:
    """Add the option for the setting `name`. Its value is a list, or None if it is omitted."""
    _, flags, help_text, arguments = SETTING_SPECS[name]
    suffix = "" if isinstance(default, bool) else f" (default: {default})"
    group.add_argument(
        *flags.split(), dest=name, help=help_text + suffix, **{"action": "append"} | arguments
    )


def list_decoder_choices(args: Namespace) -> list[DecoderChoice]:
    """Return each decoder in `args`, with each combination of the values of its settings."""
    decoders = list(dict.fromkeys(args.decoder or ["viterbi"]))
    values_by_name = {
        name: dict.fromkeys(values) for name in SETTING_SPECS if (values := getattr(args, name))
    }
    for decoder, flags, *_ in map(SETTING_SPECS.__getitem__, values_by_name):
        if decoder not in decoders:
            raise InputError(
                f"{flags.split()[0]} requires --decoder {decoder}, got {', '.join(decoders)}"
            )
    choices = []
    for decoder in decoders:
        names = [name for name in values_by_name if SETTING_SPECS[name].decoder == decoder]
        for values in product(*map(values_by_name.__getitem__, names)):
            choices.append(DecoderChoice(decoder, dict(zip(names, values, strict=True))))
    return choices
