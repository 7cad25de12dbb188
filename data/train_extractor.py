"""Rebuild `essays-extractor.npz`: Wang's DS_Jcn, from all the labels of `essays`, and never tested on them.

python data/train_extractor.py
"""

from pathlib import Path

from paraphrase_lab import Extractor, read_documents, read_labels

if __name__ == "__main__":
    documents = read_documents("essays")
    labels = read_labels("essays", documents)
    extractor = Extractor.train(documents, labels, measure="matrix_jcn")
    extractor.save(Path(__file__).with_name("essays-extractor.npz"))
