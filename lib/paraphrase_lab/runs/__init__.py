"""Parameters, memoising, results, the papermill runner and the command line."""
