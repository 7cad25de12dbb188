import importlib
import sys

import numba
import pytest

SOURCE = "from paraphrase_lab.compiled import kernel\n\n@kernel\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Import a module of one kernel anew, as another process would."""
    path = tmp_path / "tiny_kernel.py"
    path.write_text(SOURCE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        return importlib.reload(importlib.import_module("tiny_kernel")).double

    yield load
    sys.modules.pop("tiny_kernel")


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_cut_in_half_is_compiled_again(fresh_kernel, tmp_path, suffix):
    assert fresh_kernel()(2) == 4
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert fresh_kernel()(3) == 6
    cached = fresh_kernel()
    assert cached(4) == 8 and cached.stats.cache_hits


def test_a_read_only_install_runs(fresh_kernel, tmp_path, monkeypatch):
    # As root, permissions forbid nothing, so leave numba only a place to cache that cannot apply.
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "IPythonCacheLocator")
    assert fresh_kernel()(2) == 4
    assert not list(tmp_path.rglob("*.nbi"))
