import copy
import gzip
import json
import os
import subprocess
import sys
from math import exp, isnan
from pathlib import Path
from random import Random

import pytest
from pytest import approx

import tagtrellis as tt
from tagtrellis import validation
from tagtrellis.storage.model_file import from_json, to_json
from tests.reference.random_inputs import NER_SENTENCES

FORMAT_1_DIRECTORY = Path(__file__).with_name("format-1")
EXPECTED_OUTPUTS = json.loads((FORMAT_1_DIRECTORY / "outputs.json").read_bytes())
HANDWRITTEN_HMM = {
    "start": {"H": 0.8, "C": 0.2},
    "transition": {"H": {"H": 0.7, "C": 0.3}, "C": {"H": 0.4, "C": 0.6}},
    "emission": {"H": {"few": 0.1, "lot": 0.6}, "C": {"few": 0.5, "lot": 0.1}},
}


def predict_labels_and_score(model, words):
    if isinstance(model, tt.Classifier):
        return [model.classify(words)], max(model.compute_probabilities(words).values())
    return model.best(words)


@pytest.mark.parametrize("name", EXPECTED_OUTPUTS["models"])
def test_format_1_model_gives_its_recorded_outputs(name):
    """Check backward compatibility. The files in format-1/ are never regenerated."""
    model = tt.load(FORMAT_1_DIRECTORY / name)
    for words, (labels, score) in zip(
        EXPECTED_OUTPUTS["sentences"], EXPECTED_OUTPUTS["models"][name], strict=True
    ):
        assert tuple(predict_labels_and_score(model, words)) == (labels, approx(score, rel=1e-9))


@pytest.mark.parametrize(
    ("name", "score"),
    [("perceptron-columns.json", 72.16666666666666), ("crf-template.json", 3.083090318278979)],
)
def test_format_1_model_with_columns_gives_its_recorded_output(name, score):
    result = tt.load(FORMAT_1_DIRECTORY / name).best([("A", "D"), ("cat", "N"), ("hunts", "V")])
    assert tuple(result) == (["B-NP", "I-NP", "B-VP"], approx(score, rel=1e-9))


@pytest.mark.parametrize(
    "name", [*(FORMAT_1_DIRECTORY / name for name in EXPECTED_OUTPUTS["models"]), "splice-site"]
)
@pytest.mark.parametrize("suffix", [".json", ".json.gz"])
def test_save_and_load_round_trip_preserves_the_model(name, suffix, tmp_path):
    model = tt.load(name)
    tt.save(model, tmp_path / f"m{suffix}")
    assert tt.load(tmp_path / f"m{suffix}") == model
    assert os.listdir(tmp_path) == [f"m{suffix}"]


def test_custom_features_must_be_passed_to_load(tmp_path):
    def extract_last_letter(words, i):
        return {words[i][-1]: 1.0}

    model = tt.train_linear(NER_SENTENCES, features=extract_last_letter)
    tt.save(model, tmp_path / "m.json")
    with pytest.raises(tt.InputError, match=r"last_letter.*features="):
        tt.load(tmp_path / "m.json")
    loaded_model = tt.load(tmp_path / "m.json", features=extract_last_letter)
    assert loaded_model.best(["Ann", "Lee"]) == model.best(["Ann", "Lee"])


def test_custom_feature_names_in_format_1_are_not_migrated():
    model = tt.load(
        FORMAT_1_DIRECTORY / "memm-own.json",
        features=lambda words, i: {"habits=" + words[i].lower(): 1.0, "length": len(words[i]) / 4},
        edge_features=lambda words, i, p: {f"-s after {p}": 1.0} if words[i][-1] == "s" else {},
    )
    assert model.best(["the", "owls", "visit", "Paris"]) == (
        list("DNVN"),
        approx(-2.64909512644146),
    )


@pytest.mark.parametrize(
    "name", [FORMAT_1_DIRECTORY / "hmm.json", FORMAT_1_DIRECTORY / "hmm-unk.json", "splice-site"]
)
def test_linear_form_of_an_hmm_can_be_saved_and_loaded(name, tmp_path):
    hmm = tt.load(name)
    tt.save(tt.as_linear(hmm), tmp_path / "m.json")
    words = list("CGTA") if name == "splice-site" else EXPECTED_OUTPUTS["sentences"][1]
    labels, score = hmm.best(words)
    assert tt.load(tmp_path / "m.json").best(words) == (labels, approx(score))


def extract_bias(words, i):
    return {"bias": 1.0}


@pytest.mark.parametrize(
    "model",
    [
        tt.HMM(["A"], {("A", 6): 0.0}, {"A": 0.0}, {}),
        tt.HMM(["A"], {("A", ("a", "DT")): 0.0}, {"A": 0.0}, {}),
        tt.HMM([0], {(0, "a"): 0.0}, {0: 0.0}, {}),
        tt.HMM(["A"], {("A", "a"): 0.9}, {"A": 0.0}, {}),  # a probability, not its log
        tt.LinearModel(["A"], {("word", "a"): [1.0]}, extract_bias),
        tt.HMM(["A"], {("A", "a"): 0.0}, {"A": float("nan")}, {}),
        tt.LinearModel(["A"], {"bias": [1e200]}, extract_bias),
        tt.LinearModel(["A", "A"], {}, extract_bias),
        tt.LinearModel(["A"], {}, extract_bias, vocabulary={("a", "DT")}),
        tt.LinearModel(["A"], {}, extract_bias, kind="svm"),
        tt.LinearModel(["A"], {}, extract_bias, kind="memm"),
        tt.LinearModel(["A"], {}, extract_bias, scheme="bio"),
        "not a model",
    ],
    ids=range(13),
)
def test_save_rejects_an_unloadable_model_without_modifying_the_file(model, tmp_path):
    (tmp_path / "m.json").write_text("old")
    with pytest.raises(tt.InputError, match="cannot be saved"):
        tt.save(model, tmp_path / "m.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.json": "old"}


def test_handwritten_hmm_with_bom_and_crlf_loads_without_renormalization(tmp_path):
    text = json.dumps(HANDWRITTEN_HMM | {"unknown": "few"}, indent=1).replace("\n", "\r\n")
    (tmp_path / "m.json").write_bytes(text.encode("utf-8-sig"))
    hmm = tt.load(tmp_path / "m.json")
    assert exp(hmm.emission["H", "lot"]) == approx(0.6)
    assert exp(hmm.best(["other"]).score) == approx(0.2 * 0.5)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"start": {"H": 0.9, "C": 0.2}}, "start sums to 1.1"),
        ({"start": {"H": -0.1}}, r'start\["H"\] is -0.1'),
        ({"start": {"H": "0.5"}}, r'start\["H"\] must be a number'),
        ({"start": {"H": True}}, "must be a number"),
        ({"start": {"H": float("nan")}}, "NaN"),
        ({"start": [0.8, 0.2]}, "start is a list.*states"),
        ({"transition": {"H": {"Cold": 1}}}, r'transition\["H"\]\["Cold"\] is not one of'),
        ({"stop": {"H": 0.5}}, r'transition\["H"\] sums to 1.5 with its stop'),
        ({"stops": {}}, "stops is not part of an HMM"),
        ({"emission": {}}, "emission has no labels"),
        ({"unknown": "<UNK>"}, "no emission row has"),
    ],
)
def test_invalid_handwritten_hmm_error_names_the_entry(overrides, message):
    with pytest.raises(tt.InputError, match=message):
        tt.hmm_from_probabilities(HANDWRITTEN_HMM | overrides)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("m.json", b"", "line 1"),
        ("m.json", b'{"start": {"H": 1,}\n}', "line 1, column"),
        ("m.json", b'{"start": {"H": 0.5, "H": 0.5}}', '"H" appears twice'),
        ("m.json", b"[" * 100_000, "corrupt"),
        ("m.json", b"[]", "must be an object"),
        ("m.json", gzip.compress(b"{}"), "must end in .gz"),
        ("m.gz", b"{}", "corrupt"),
        ("m.gz", gzip.compress(json.dumps(HANDWRITTEN_HMM).encode())[:-20], "truncated"),
        ("m.json", b'{"format": "tagtrellis", "version": 2}', "upgrade tagtrellis"),
    ],
    ids=range(9),
)
def test_corrupt_file_error_names_the_file_and_the_cause(name, data, message, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(tt.InputError, match=f"{name}: .*{message}"):
        tt.load(tmp_path / name)


def test_unsupported_feature_set_version_is_rejected():
    model_json = to_json(tt.load(FORMAT_1_DIRECTORY / "crf.json"))
    model_json["features"]["version"] = 3
    with pytest.raises(tt.InputError, match=r'features\["version"\]'):
        from_json(model_json)


CORRUPT_VALUES = [
    None, True, -1, 0, 1e308, -1e99, 10**400, float("nan"), "-Infinity", "x", "", [], [1], {},
]  # fmt: skip


def corrupt_json(value, random):
    """Return a copy of `value` with one random entry deleted or replaced by a corrupt value."""
    value = node = copy.deepcopy(value)
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.75):
            break
        node = node[key]
    if random.random() < 0.2:
        del node[key]
    else:
        node[key] = random.choice(CORRUPT_VALUES)
    return value


@pytest.mark.parametrize("name", [*EXPECTED_OUTPUTS["models"], None])
def test_fuzzed_file_gives_a_usable_model_or_a_one_line_error(name):
    original_json = (
        json.loads((FORMAT_1_DIRECTORY / name).read_bytes()) if name else HANDWRITTEN_HMM
    )
    random = Random(0)
    words = ["few", "Ann", "lot"] if name else ["few", "lot"]
    rejected_count = 0
    for _ in range(int(os.environ.get("TAGTRELLIS_FUZZ", 120))):
        try:
            _, score = predict_labels_and_score(
                from_json(corrupt_json(original_json, random)), words
            )
            assert not isnan(score)
        except tt.InputError as error:
            rejected_count += 1
            assert "\n" not in str(error)
    assert rejected_count > 30


@pytest.mark.skipif(sys.platform != "linux", reason="limits memory with setrlimit")
def test_gzip_bomb_is_rejected_within_a_memory_limit(tmp_path):
    compressed_megabyte = gzip.compress(b" " * 2**20)
    (tmp_path / "bomb.gz").write_bytes(compressed_megabyte * (2 * validation.MAX_MODEL_BYTES >> 20))
    program = """if True:
        import resource, sys, tagtrellis
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))
        tagtrellis.load(sys.argv[1])"""
    result = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "bomb.gz"], capture_output=True
    )
    assert b"exceeds the limit of 512 MB" in result.stderr


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_failed_save_preserves_the_existing_file(failure, tmp_path, monkeypatch):
    def raise_failure(descriptor):
        raise failure

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_failure)
    with pytest.raises(type(failure)):
        tt.save(tt.load("janet"), tmp_path / "m.json")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"m.json": "old"}
