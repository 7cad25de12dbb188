import nbformat
import pytest

import paraphrase_lab as lab
import paraphrase_lab.notebook.results
from paraphrase_lab.cli.notebooks import all_notebooks
from paraphrase_lab.notebook.results import compare_with_records


@pytest.mark.parametrize("corpus", lab.notebook.results.records())
def test_a_part_of_each_record_is_what_todays_code_computes(corpus, public, tmp_path, monkeypatch):
    public(corpus)
    monkeypatch.chdir(tmp_path)
    record = lab.notebook.results.records()[corpus]
    number, namespace = "01" if "01" in record else "08", {"display": print}
    for cell in nbformat.read(all_notebooks()[number], as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
        if "parameters" in cell.metadata.get("tags", []):
            namespace |= record[number]["parameters"]
    lines, agrees = compare_with_records(lab.notebook.results.read_results("runs/default"))
    assert agrees, lines
