import pandas as pd
from matplotlib.figure import Figure

from paraphrase_lab.plots.extraction import estimates_figure


def differences(table: pd.DataFrame, xlabel: str, ylabel: str, title: str) -> Figure:
    label = xlabel.removesuffix(", with 95% interval")
    return estimates_figure(table.to_dict("index"), title, label, ylabel)
