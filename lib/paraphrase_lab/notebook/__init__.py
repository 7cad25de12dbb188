"""What cells call: parameters, the recorder, memoising, the gold standard's files and the report."""
