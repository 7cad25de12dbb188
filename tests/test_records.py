import nbformat
import pytest

import paraphrase_lab as lab
from paraphrase_lab.runs.notebooks import all_notebooks
from paraphrase_lab.runs.results import compare_with_records


@pytest.mark.parametrize("corpus", lab.runs.records())
def test_a_part_of_each_record_is_what_todays_code_computes(corpus, public, tmp_path, monkeypatch):
    public(corpus)
    monkeypatch.chdir(tmp_path)
    record = lab.runs.records()[corpus]
    number, namespace = "01" if "01" in record else "08", {"display": print}
    for cell in nbformat.read(all_notebooks()[number], as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
        if "parameters" in cell.metadata.get("tags", []):
            namespace |= record[number]["parameters"]
    lines, agrees = compare_with_records(lab.runs.read_results("runs/default"))
    assert agrees, lines
