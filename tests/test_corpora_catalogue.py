import hashlib
import os
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from accuracy import read_hansards, read_msrp

from paraphrase_lab.corpora import catalogue
from paraphrase_lab.corpora.catalogue import CATALOGUE, fetch, is_at_hand, state
from paraphrase_lab.errors import InputError


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The one file of a corpus called toy, on a server of this test's own."""
    file = tmp_path / "site" / "toy" / "a.txt"
    file.parent.mkdir(parents=True)
    file.write_bytes(b"right")
    (tmp_path / "sums").write_text(f"{hashlib.sha256(b'right').hexdigest()}  toy/a.txt\n", encoding="utf-8")
    monkeypatch.setattr(catalogue, "CHECKSUMS", tmp_path / "sums")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    monkeypatch.delenv("PARAPHRASE_LAB_DATA", raising=False)
    monkeypatch.setenv("PARAPHRASE_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=file.parent)) as server:
        address = f"http://127.0.0.1:{server.server_port}/"
        monkeypatch.setitem(CATALOGUE, "toy", replace(CATALOGUE["snow"], name="toy", address=address))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield file
        server.shutdown()


def test_a_download_is_kept_and_mended(served):
    assert (state("toy"), is_at_hand("toy")) == ("not downloaded", False)
    copy = fetch("toy") / "a.txt"
    copy.write_bytes(b"rig")
    assert (state("toy"), is_at_hand("toy")) == ("damaged", False)
    fetch("toy")
    served.unlink()
    assert (fetch("toy") / "a.txt").read_bytes() == b"right"
    assert (state("toy"), is_at_hand("toy")) == ("downloaded", True)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_wrong_or_missing_file_is_refused(served, monkeypatch, mirrored):
    if mirrored:
        monkeypatch.setenv("PARAPHRASE_LAB_DATA", str(served.parents[1]))
        assert (fetch("toy"), state("toy")) == (served.parent, "in PARAPHRASE_LAB_DATA")
    served.write_bytes(b"wrong")
    with pytest.raises(InputError, match="wrong checksum.*PARAPHRASE_LAB_DATA"):
        fetch("toy")
    served.unlink()
    with pytest.raises(InputError, match="(is missing|could not download).*PARAPHRASE_LAB_DATA"):
        fetch("toy")
    assert not is_at_hand("toy")


def test_a_failed_download_is_tried_again(served, monkeypatch):
    served.write_bytes(b"rig")
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: served.write_bytes(b"right"))
    assert (fetch("toy") / "a.txt").read_bytes() == b"right"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_download_is_as_open_as_its_cache(served, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache").chmod(0o775)
    folder = fetch("toy")
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "a.txt")] == [0o775, 0o664]


def test_an_unwritable_cache_is_named(served, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="Cannot write to .*cache.*PARAPHRASE_LAB_CACHE"):
        fetch("toy")


def test_msrps_licence_is_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PARAPHRASE_LAB_DATA", str(tmp_path))
    with pytest.raises(InputError, match="fec0076/dataset/msr-paraphrase-corpus/Microsoft%20Shared"):
        fetch("msrp")


def test_every_corpus_is_bundled_or_pinned():
    for name, corpus in CATALOGUE.items():
        assert fetch(name).is_dir() if corpus.bundled else catalogue.checksums(name) and corpus.address
    with pytest.raises(InputError, match="'tatoba'.*'tatoeba'"):
        fetch("tatoba")


def test_msrp(public):
    public("msrp")
    pairs = read_msrp()
    assert pairs.groupby("split")["label"].agg(["size", "sum"]).to_numpy().tolist() == [
        [1725, 1147],
        [4076, 2753],
    ]


def test_hansards(public):
    public("hansards")
    english, french, sure, possible = read_hansards()
    assert (len(english), len(sure), sum(map(len, sure)), sum(map(len, possible))) == (
        10447,
        447,
        4038,
        17438,
    )
    assert sum(s.count("the") for s in english) > 100 * sum(s.count("the") for s in french)
    for words, mots, certain, links in zip(english, french, sure, possible, strict=False):
        assert certain <= links and all(0 <= e < len(words) and 0 <= f < len(mots) for e, f in links)
