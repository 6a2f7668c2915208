"""Format detection. Each format scores the file's first lines, and the highest score is chosen.

>>> detect_format(FileSample("owls.txt", ["Owls/N hunt/V"]), ReadOptions())
'slashes'
>>> detect_format(FileSample("owls.txt", ["and/or he/she"]), ReadOptions())
'text'
"""

from tagtrellis.corpus.evidence import Evidence
from tagtrellis.corpus.formats import columns, conllu, fasta, inline, json_records, texts
from tagtrellis.corpus.formats.base import Format
from tagtrellis.corpus.options import ReadOptions
from tagtrellis.corpus.sample import FileSample
from tagtrellis.corpus.unsupported_formats import reject_non_text, reject_unsupported_format
from tagtrellis.errors import InputError, format_parameter

# Ties go to the first format, so the most distinctive formats come first.
FORMATS: dict[str, type[Format]] = {
    "json": json_records.Json,
    "conllu": conllu.Conllu,
    "fasta": fasta.Fasta,
    "csv": columns.Csv,
    "pairs": inline.TokenPerLineFormat,
    "slashes": inline.SlashFormat,
    "underscores": inline.UnderscoreFormat,
    "pipes": inline.PipeFormat,
    "columns": columns.Columns,
    "text": texts.PlainText,
}


def detect_format(sample: FileSample, options: ReadOptions) -> str:
    """Return `options.format` if set, or the key of `FORMATS` with the strongest evidence."""
    reject_non_text(sample)
    if options.format is not None:
        if options.format not in FORMATS:
            raise InputError(f"format must be one of {', '.join(FORMATS)}, got {options.format!r}")
        return options.format
    name, evidence = "text", Evidence.NONE
    for candidate, format_type in FORMATS.items():
        if sample.suffix in format_type.suffixes:
            name, evidence = candidate, Evidence.SUFFIX
        elif evidence < Evidence.CONTENT:
            candidate_evidence = format_type.score_evidence(sample, options)
            if candidate_evidence > evidence:
                name, evidence = candidate, candidate_evidence
    if options.has_text_labels or evidence is Evidence.SUFFIX:
        return name
    reject_unsupported_format(sample, options, name)
    if evidence is Evidence.AMBIGUOUS and options.label_mode != "required":  # text has no labels
        raise InputError(
            f"the format is ambiguous; choose {format_parameter('format', name)} for one token per "
            f"line, or {format_parameter('format', 'text')} for one sentence per line"
        )
    return name


def create_format(sample: FileSample, options: ReadOptions) -> Format:
    name = detect_format(sample, options)
    if options.has_text_labels and name in ("csv", "columns", "text"):
        return texts.TextTable(sample, options, is_csv=name == "csv")
    return FORMATS[name](sample, options)
