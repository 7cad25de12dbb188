"""Part 1: shorten sentences by statistical machine translation (Finch, Watanabe and Sumita)."""

import lazy_loader

from paraphrase_lab.aliases import released_modules

__path__.append(released_modules(__name__))
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "baseline": ["Deleter"],
        "clustering": ["build_tree", "edit_distances"],
        "comparison": [
            "adequacy_summary",
            "compare",
            "from_counts",
            "grading_sample",
            "reader_table",
            "reworded",
            "shorten_at",
            "thinned",
        ],
        "decoder": ["best_path", "stack_contents"],
        "edits": ["train_edits"],
        "edits.japanese": ["bunsetsu_starts"],
        "guards": ["essentials"],
        "language_model": ["train_language_model"],
        "measures": ["chrf", "compression", "delete_at_random", "measure_each", "sentence_chrf"],
        "models": ["model_translation"],
        "pairs": [
            "build_trees",
            "candidate_thresholds",
            "members",
            "pair_up",
            "resolve_threshold",
            "sweep_threshold",
            "training_pairs",
        ],
        "paper": ["FIGURE_1", "TABLE_1"],
        "phrase_model": ["train_phrase_model"],
        "rules": ["rule_table", "tagged"],
        "splits": ["shuffled", "split_development", "split_groups", "without_figure_1", "without_held_out"],
        "thresholds": ["try_thresholds"],
        "tuning": ["WEIGHTS"],
    },
)
