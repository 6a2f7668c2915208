"""Timing, corpus loading and table output, shared by all benchmarks."""

import gc
import time
from functools import cache
from itertools import batched, chain
from math import inf

import tagtrellis
from tagtrellis.learning.sentences import get_words

BATCH_SIZE = 100  # sentences
# Each corpus with its files under the data directory, and its label column.
CORPORA = {
    "EWT UPOS": ("ud-english-ewt/{}.conllu", "upos"),
    "EWT XPOS": ("ud-english-ewt/{}.conllu", "xpos"),
    "UNER": ("uner-english-ewt/{}.conll", None),
    "Vietnamese": ("ud-vietnamese-vtb/{}.conllu", "upos"),
    "WNUT17": ("wnut17/{}.conll", None),
}


@cache
def load_corpus(data_directory, corpus_name, split):
    path_template, column = CORPORA[corpus_name]
    return tagtrellis.read_corpus(data_directory / path_template.format(split), column=column)


def load_sentences(data_directory, split):
    return list(map(get_words, load_corpus(data_directory, "EWT UPOS", split)))


def count_tokens(sentences):
    return sum(map(len, sentences))


def build_sequence(sentences, length):
    """Return one sequence of `length` words, by concatenating and repeating `sentences`."""
    words = list(chain(*sentences))
    return (words * (length // len(words) + 1))[:length]


def time_call(function, *arguments, **options):
    """Return the result and the CPU seconds of `function(*arguments, **options)`.

    Existing objects are frozen, so that the garbage collector does not traverse them.
    """
    gc.collect()
    gc.freeze()
    start_time = time.process_time()
    result = function(*arguments, **options)
    seconds = time.process_time() - start_time
    gc.unfreeze()
    return result, seconds


def measure_speed(function, sentences):
    """Return the tokens per second of `function`, which is called on each of `sentences`."""
    _, seconds = time_call(lambda: all(function(words) is not None for words in sentences))
    return count_tokens(sentences) / seconds


def measure_speeds(loaders, sentences, round_count):
    """Return the tokens per second on `sentences` of each tagger in `loaders`.

    Each tagger is reloaded in each of `round_count` rounds. The minimum time of each batch is
    used, which excludes short periods of load on the machine.
    """
    batches = list(batched(sentences, BATCH_SIZE, strict=False))
    best_seconds = {tagger_name: [inf] * len(batches) for tagger_name in loaders}
    for tagger_name in list(loaders) * round_count:
        tag_words = loaders[tagger_name]()
        gc.collect()
        gc.freeze()
        for index, batch in enumerate(batches):
            start_time = time.process_time()
            for words in batch:
                tag_words(words)
            best_seconds[tagger_name][index] = min(
                best_seconds[tagger_name][index], time.process_time() - start_time
            )
        gc.unfreeze()
    return {
        tagger_name: count_tokens(sentences) / sum(seconds)
        for tagger_name, seconds in best_seconds.items()
    }


def print_table_header(title, *headings):
    print(f"\n### {title}\n")
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells):
    print("|", " | ".join(map(format_cell, cells)), "|", flush=True)


def format_cell(cell):
    if isinstance(cell, float):
        return f"{float(f'{cell:.3g}'):,.0f}" if cell >= 100 else f"{cell:.3g}"
    return "" if cell is None else str(cell)
