"""Sequence labelling, written to be read.

A model turns words into a trellis of log scores (`models`). Inference sees only that trellis
(`inference`). Learning chooses the model's numbers (`learning`). Start with `trellis.py`.

>>> import tagtrellis
>>> tagtrellis.load("janet").tag(["Janet", "will", "back", "the", "bill"])
['NNP', 'MD', 'VB', 'DT', 'NN']
"""

# A module is imported when one of its names is first used, which keeps start-up short.
lazy from tagtrellis.corpus.reading import read_corpus
lazy from tagtrellis.corpus.tokenizer import tokenize
lazy from tagtrellis.errors import InputError, LimitError, NoPathError
lazy from tagtrellis.features.columns import parse_template
lazy from tagtrellis.features.functions import BIAS, After
lazy from tagtrellis.features.unknown_words import UNK
lazy from tagtrellis.features.window import WindowFeatures
lazy from tagtrellis.inference.constraints import only_labels, pinned, valid_spans
lazy from tagtrellis.inference.count_paths import count_paths
lazy from tagtrellis.inference.decoders import decode
lazy from tagtrellis.inference.forward_backward import (
    backward,
    forward,
    forward_backward,
    log_partition,
)
lazy from tagtrellis.inference.k_best import k_best
lazy from tagtrellis.inference.sampling import sample_paths
lazy from tagtrellis.inference.survivors import beam, every_cell, greedy
lazy from tagtrellis.inference.viterbi import viterbi
lazy from tagtrellis.learning.classifier import train_classifier
lazy from tagtrellis.learning.counting import train_hmm
lazy from tagtrellis.learning.crf import log_loss
lazy from tagtrellis.learning.interpolation import train_trigram
lazy from tagtrellis.learning.max_margin import hinge_loss
lazy from tagtrellis.learning.memm import local_log_loss
lazy from tagtrellis.learning.neural import neural_loss_and_gradient, train_neural
lazy from tagtrellis.learning.objective import loss_and_gradient
lazy from tagtrellis.learning.perceptron import perceptron_loss
lazy from tagtrellis.learning.training import train_linear
lazy from tagtrellis.learning.unsupervised.baum_welch import train_baum_welch
lazy from tagtrellis.learning.unsupervised.collapsed_gibbs import train_gibbs
lazy from tagtrellis.learning.unsupervised.word_clusters import clusters_of, train_clusters
lazy from tagtrellis.models.classifier import Classifier
lazy from tagtrellis.models.generation import generate
lazy from tagtrellis.models.hmm import HMM
lazy from tagtrellis.models.hmm_as_linear import as_linear
lazy from tagtrellis.models.linear import LinearModel
lazy from tagtrellis.models.memm import MEMM
lazy from tagtrellis.models.neural import NeuralTagger
lazy from tagtrellis.models.trigram_hmm import TrigramHMM
lazy from tagtrellis.score_tables import trellis_from_scores
lazy from tagtrellis.storage.handwritten_hmm import hmm_from_logs, hmm_from_probabilities
lazy from tagtrellis.storage.model_file import load, save
lazy from tagtrellis.trellis import START, STOP, Trellis, path_score

__version__ = "0.3.0"

__all__ = [
    "BIAS", "HMM", "MEMM", "START", "STOP", "UNK", "After", "Classifier", "InputError",
    "LimitError", "LinearModel", "NeuralTagger", "NoPathError", "Trellis", "TrigramHMM",
    "WindowFeatures", "as_linear", "backward", "beam", "clusters_of", "count_paths", "decode",
    "every_cell", "forward", "forward_backward", "generate", "greedy", "hinge_loss",
    "hmm_from_logs", "hmm_from_probabilities", "k_best", "load", "local_log_loss", "log_loss",
    "log_partition", "loss_and_gradient", "neural_loss_and_gradient", "only_labels",
    "parse_template", "path_score", "perceptron_loss", "pinned", "read_corpus", "sample_paths",
    "save", "tokenize",
    "train_baum_welch", "train_classifier", "train_clusters", "train_gibbs", "train_hmm",
    "train_linear", "train_neural", "train_trigram", "trellis_from_scores", "valid_spans",
    "viterbi",
]  # fmt: skip
