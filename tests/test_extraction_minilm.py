import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from paraphrase_lab import Extractor, InputError, read_documents, similarity
from paraphrase_lab.extraction import minilm
from paraphrase_lab.extraction.candidates import Candidates
from paraphrase_lab.extraction.combined import Combined
from paraphrase_lab.extraction.features import MINILM_FEATURES, pair_features
from paraphrase_lab.extraction.mining import find_paraphrases

needs_extra = pytest.mark.skipif(not find_spec("onnxruntime"), reason="the extra embeddings is not installed")
SAVED = Path(__file__).parent / "formats" / "extractor-2.npz"
ONE = [
    "The physician told my father to give up cigarettes.",
    "Kids get ill from the fumes in cafes.",
    "The weather on the coast was lovely on Sunday.",
]
OTHER = [
    "A doctor advised dad that he must quit smoking.",
    "Restaurant smoke makes many young children sick.",
    "The owner painted the door of the cafes on Monday.",
]
DOCUMENTS = pd.DataFrame({"document": ["a", "b"], "text": [" ".join(ONE), " ".join(OTHER)]})


@needs_extra
def test_the_cosines_are_those_that_sentence_transformers_publishes():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    assert similarity(texts[:1], texts, measure="minilm")[0] == pytest.approx([1, 0.6660, 0.1046], abs=1e-4)


@needs_extra
def test_a_score_does_not_depend_on_its_company():
    alone = similarity(ONE[:1], OTHER[:1], measure="minilm")
    minilm._model.cache_clear()
    assert similarity([ONE[0], "", "word " * 2000], OTHER, measure="minilm")[0, 0] == alone[0, 0]


@needs_extra
@pytest.mark.parametrize(("measure", "parallel"), [("minilm", None), ("hybrid", True)])
def test_minilm_finds_paraphrases_that_share_no_word(measure, parallel):
    found = find_paraphrases(read_documents(DOCUMENTS), top=2, measure=measure, parallel=parallel)
    assert set(zip(found.text_a, found.text_b, strict=True)) == set(zip(ONE[:2], OTHER[:2], strict=True))


@needs_extra
def test_combined_minilm_extracts_what_it_scores_in_any_blocks(tmp_path):
    documents = read_documents(
        pd.concat(
            [DOCUMENTS, DOCUMENTS.assign(document=["c", "d"], text=DOCUMENTS.text.str[:-1] + " too.")],
            ignore_index=True,
        )
    )
    candidates = Candidates(documents)
    pairs = candidates.table(*candidates.numbered(np.arange(len(candidates))))
    pairs["label"] = np.where(
        (pairs.sentence_a == pairs.sentence_b) & (pairs.sentence_a < 3), "related", "unrelated"
    )
    Extractor.train(documents, pairs, measure="combined_minilm").save(tmp_path / "model")
    model = Extractor.load(tmp_path / "model")
    found = model.extract(documents, score_threshold=0)
    assert model.combined.weights["minilm"] > 0 and np.allclose(found.score, model.score(documents, found))
    assert found.equals(model.extract(documents, score_threshold=0, block_size=2))
    ordered = replace(model, combined=Combined(dict.fromkeys(MINILM_FEATURES, 0.1), 0))
    found = ordered.extract(documents, score_threshold=0)
    assert np.allclose(found.score, ordered.score(documents, found))
    assert found.equals(ordered.extract(documents, score_threshold=0, block_size=2))


@needs_extra
def test_chunks_link_both_parts_of_a_split_sentence():
    texts = [f"{ONE[0][:-1]}, because {ONE[1].lower()}", ONE[2], *OTHER[:2], ""]
    sentences = pd.DataFrame({"document": list("aabbb"), "text": texts})
    a, b = np.array([[0, 0, 0, 1, 1, 1], [2, 3, 4, 2, 3, 4]])
    found = pair_features(sentences, a, b, minilm=True)
    assert (found.better_covered > 0.5).tolist() == [True, True, False, False, False, False]
    assert (found.worse_covered[:2] < 0.6).all()  # Each part tells half of the long sentence.


@needs_extra
def test_a_file_of_format_2_opens():
    found = Extractor.load(SAVED).extract(read_documents(DOCUMENTS), top=1)
    cosine = similarity(found.text_a, found.text_b, measure="minilm")[0, 0]
    assert found.score[0] == pytest.approx(1 / (1 + np.exp(1 - 3 * cosine)))


@needs_extra
def test_a_folder_stands_in_for_the_download(tmp_path, monkeypatch):
    expected, checksum, files = (
        similarity(ONE, OTHER, measure="minilm"),
        minilm.checksum(),
        minilm.model_files(),
    )
    monkeypatch.setenv("PARAPHRASE_LAB_MINILM", str(tmp_path))
    with pytest.raises(InputError, match="PARAPHRASE_LAB_MINILM is .*onnx/model.onnx"):
        similarity(ONE, OTHER, measure="minilm")
    (tmp_path / "onnx").mkdir()
    for name in minilm.FILES:
        (tmp_path / name).write_text("cut short", encoding="utf-8")
    with pytest.raises(InputError, match="damaged"):
        similarity(ONE, OTHER, measure="minilm")
    assert minilm.checksum() != checksum
    for name, file in zip(minilm.FILES, files, strict=True):
        (tmp_path / name).write_bytes(file.read_bytes())
    assert (similarity(ONE, OTHER, measure="minilm") == expected).all() and minilm.checksum() == checksum


@needs_extra
def test_it_is_imported_only_when_asked_for_and_says_what_to_do_offline(tmp_path):
    code = (
        "import sys, paraphrase_lab as p; p.Extractor; p.similarity(['a'], ['b'], measure='lexical');"
        "assert not {'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules);"
        "p.similarity(['a'], ['b'], measure='minilm')"
    )
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PARAPHRASE_LAB_MINILM": ""}
    child = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | offline, capture_output=True, text=True
    )
    assert "InputError: Hugging Face did not deliver" in child.stderr.splitlines()[-1]


def test_telemetry_is_off_before_onnxruntime_is_imported(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    seen = {}

    def record(name):
        seen[name] = os.environ.get("ORT_DISABLE_TELEMETRY")
        raise ImportError(name)

    monkeypatch.setattr(minilm, "import_module", record)
    with pytest.raises(InputError):
        minilm.model_files()
    assert seen == {"onnxruntime": "1"}


def test_the_identity_follows_the_files_in_use(tmp_path, monkeypatch):
    monkeypatch.delenv("PARAPHRASE_LAB_MINILM", raising=False)
    identities = {minilm.identity()}
    monkeypatch.setenv("PARAPHRASE_LAB_MINILM", str(tmp_path))
    (tmp_path / "onnx").mkdir()
    for name in minilm.FILES:
        (tmp_path / name).write_text(name, encoding="utf-8")
        identities.add(minilm.identity())
    assert len(identities) == 3


def test_a_saved_model_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"paraphrase-lab\[embeddings\]"):
        Extractor.load(SAVED).extract(read_documents(DOCUMENTS))
