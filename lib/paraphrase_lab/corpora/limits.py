"""How much the readers accept. Each limit is well above real corpora; past one, they stop at once."""

from paraphrase_lab.errors import InputError

MAX_SENTENCE_CHARACTERS = 2_000  # in groups, and to be shortened
MAX_DOCUMENT_SENTENCE_CHARACTERS = 20_000  # a learner may write a whole essay with no full stop
MAX_GROUP_SENTENCES = 20_000  # clustering holds a distance for every two sentences of a group
MAX_EXPANDED_SENTENCES = 5_000_000  # from all the .cells files of a corpus
MAX_CELL_DEPTH = 50
MAX_DOCUMENT_CHARACTERS = 1_000_000
MAX_SENTENCE_NUMBER = 100_000  # in a table with a row per sentence
MAX_FILE_BYTES = 250_000_000  # one file, or one member of an archive
MAX_UNPACKED_BYTES = 1_000_000_000  # all that is read from an archive or a workbook
MAX_EMPTY_CELLS = 5_000_000  # between a worksheet's first cell and its last
MAX_GROUPS_OF_A_SENTENCE = 50  # Tatoeba's most shared sentence is in 13


def over_limit(what: str, name: str, remedy: str) -> InputError:
    """Return the error for passing the limit of this name."""
    return InputError(f"{what}, over the limit {name} = {globals()[name]:,}; {remedy}.")
