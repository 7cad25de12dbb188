"""A function for each figure, which returns it, and the widgets."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "alignment": ["alignment_grids", "fertility_grid", "generative_story", "perplexity_curve"],
        "clustering": ["dendrogram", "length_histograms", "threshold_sweep"],
        "extraction": [
            "ALL_NAMES",
            "NAMES",
            "estimates_figure",
            "figure_2",
            "links_figure",
            "picture",
            "precision_recall_figure",
            "scores_by_label_figure",
            "sweep_figure",
            "yield_figure",
        ],
        "judging_widget": ["judging_box"],
        "report": ["forest_figure"],
        "shortening": ["adequacy_bars", "compression_by_length", "good_against_compression", "trade_off"],
        "structure": ["GRID", "curve_figure", "curves_figure", "kernels_figure", "positions_figure"],
        "theme": ["new_figure"],
        "widgets": ["figure_slider", "shortening_widget"],
    },
)
