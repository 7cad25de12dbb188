"""Sentence vectors from all-MiniLM-L6-v2, through onnxruntime. Needs the extra `embeddings`."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np

from paraphrase_lab.errors import InputError
from paraphrase_lab.text.words import normalise

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model.onnx", "tokenizer.json")  # The fp32 file: the int8 one depends on the rest of its batch.
VARIABLE = "PARAPHRASE_LAB_MINILM"
DIMENSIONS = 384
MAX_TOKENS = 256
CHUNK_TOKENS = 8
MAX_CHUNKS = 8


def embed(texts: Sequence[str]) -> np.ndarray:
    """Return a unit vector for each text: the mean of its tokens' vectors."""
    return np.reshape([whole for whole, _ in embed_with_chunks(texts)], (len(texts), DIMENSIONS))


def embed_with_chunks(texts: Sequence[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return each text's unit vector, and the mean vector of each of its chunks of about eight tokens."""
    from paraphrase_lab.compiled import in_threads  # `similarity` does not otherwise wait for numba.

    return in_threads(_model(*model_files()), map(normalise, texts))


def checksum() -> str:
    """Return the SHA-256 of the model file in use."""
    return _file_digest(model_files()[0])


def identity() -> str:
    """Return a text that changes with the model in use, for a cache's key. It downloads nothing."""
    folder = os.environ.get(VARIABLE)
    if not folder:
        return REVISION
    paths = [Path(folder).expanduser() / name for name in FILES]
    return " ".join(_file_digest(path) for path in paths if path.is_file())


def _file_digest(path: Path) -> str:
    """Return a file's SHA-256. The model has 90 MB, so it is read again only once it has changed."""
    status = path.stat()
    return _digest_at(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@cache
def _digest_at(path: Path, state: tuple[int, int, int]) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def model_files() -> list[Path]:
    """Return the model's files, from the folder in `PARAPHRASE_LAB_MINILM` or else from Hugging Face."""
    # Both report their use to their makers unless told not to, and onnxruntime reads this as it is imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        for name in ("onnxruntime", "tokenizers", "huggingface_hub"):
            import_module(name)
    except ImportError as error:
        raise InputError(
            'This measure needs MiniLM; run pip install "paraphrase-lab[embeddings]".'
        ) from error
    if not (folder := os.environ.get(VARIABLE)):
        return _downloaded()
    paths = [Path(folder).expanduser() / name for name in FILES]
    if not all(path.is_file() for path in paths):
        raise InputError(f"{VARIABLE} is {folder}; put {' and '.join(FILES)} of {MODEL} there, or unset it.")
    return paths


@cache
def _downloaded() -> list[Path]:
    from huggingface_hub import hf_hub_download

    try:
        return [Path(hf_hub_download(MODEL, name, revision=REVISION)) for name in FILES]
    except OSError as error:
        raise InputError(
            f"Hugging Face did not deliver {MODEL}; go online, or set {VARIABLE} to a folder with its files."
        ) from error


@cache
def _model(weights: Path, vocabulary: Path) -> Callable[[str], tuple[np.ndarray, np.ndarray]]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(vocabulary)).compile()
    except Exception as error:  # The two libraries' errors have no narrower class in common.
        raise InputError(
            f"The files of {MODEL} in {vocabulary.parent} are damaged; fetch them again."
        ) from error

    @lru_cache(maxsize=100_000)
    def vectors(text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return one sentence's vectors. With no batch and one thread, nothing else can change a digit."""
        ids = np.array(
            [tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS)).ids], np.int64
        )
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, inputs)[0][0]
        mean = tokens.mean(axis=0, dtype=float)
        inner = tokens[1:-1] if len(tokens) > 2 else tokens  # Without the marks of start and end.
        chunks = np.array_split(inner, np.clip(round(len(inner) / CHUNK_TOKENS), 1, MAX_CHUNKS))
        return mean / np.linalg.norm(mean), np.array([chunk.mean(axis=0) for chunk in chunks])

    return vectors
