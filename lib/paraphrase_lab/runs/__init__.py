"""A notebook's inputs and results, the records of the named corpora, and the papermill runner."""

import lazy_loader

from paraphrase_lab.aliases import released_modules

__path__.append(released_modules(__name__))
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "display": ["written"],
        "grading": ["ask_for_grades"],
        "inputs": ["judgement_places", "read_lines", "read_more_text", "read_outputs", "shipped"],
        "labelling": ["read_gold"],
        "own_measures": ["load_measure", "own_scores", "save_pairs_to_score"],
        "report": ["figures_table", "gather_sources", "of_part", "value_at", "values_table"],
        "results": ["lookup", "read_results", "records"],
        "verdicts": ["weigh_claims"],
        "runner": ["run_notebooks"],
    },
)
