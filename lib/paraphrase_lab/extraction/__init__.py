"""Part 2: extract paraphrases with a document structure model (Wang et al.)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["minilm"],
    submod_attrs={
        "candidates": ["PAIR", "Candidates"],
        "combined": ["fit_combined"],
        "evaluation": [
            "DEVELOPMENT",
            "LABELS",
            "TEST_SETS",
            "best_threshold",
            "cross_fit",
            "distance_from_chance",
            "equation_2",
            "fit_curve",
            "independent_units",
            "learnable",
        ],
        "features": ["FEATURES", "GROUPS", "MINILM_FEATURES", "ORDER_FEATURES", "margins", "pair_features"],
        "fragments": ["aligned_phrases", "phrase_pairs"],
        "mining": ["MAX_GROUPED", "find_paraphrases", "recurring_points"],
        "order": ["link_log_odds"],
        "sampling": ["SIZE", "draw_gold", "simulated_gold"],
        "similarity": ["MEASURES", "SYSTEMS"],
        "structure": ["chance_density", "relative_distance"],
        "wordnet": ["WordNet", "word_similarities"],
        "yields": ["survey"],
    },
)
