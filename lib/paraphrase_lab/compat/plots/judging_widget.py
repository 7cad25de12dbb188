from paraphrase_lab.plots.judging_widget import judging_box

judging_widget = judging_box
