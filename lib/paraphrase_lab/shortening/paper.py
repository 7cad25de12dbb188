"""What Finch, Watanabe and Sumita print. The Japanese is quoted from their Figure 1; the glosses are ours."""

import pandas as pd

FIGURE_1 = pd.DataFrame(
    {
        "gloss": [
            "Couldn't you lend me a racket?",
            "What kind of food would you like?",
            "I would like a little of everything.",
        ],
        "source": [
            "ラケットを貸してくれないでしょうか。",
            "どのような種類の料理がご希望でしょうか。",
            "全部少しずつもらいたいのですけど。",
        ],
        "Human": [
            "ラケットを貸し出してください。",
            "どんな料理が好きでしょうか。",
            "全部少しずつもらいたいのです。",
        ],
        "Baseline": ["ラケットをないでしょうか。", "料理でしょうか。", "たいのです。"],
        "SMT": [
            "ラケットを貸してください。",
            "どんな料理がいいでしょうか。",
            "少しレモネードがほしいのです。",
        ],
    }
)
TABLE_1 = pd.DataFrame(
    {"compression": [0.32, 0.27, 0.36], "mean": [4.35, 3.37, 1.96], "sd": [1.34, 1.29, 1.25]},
    index=["Human", "SMT", "Baseline"],
)
COMPRESSION_BY_LENGTH = {6: 0.22, 9: 0.305}
