"""Stack-based beam search, shared by every system. It knows how to combine options, not how they were scored.

Stack 2c holds the best hypotheses that cover c source words, and stack 2c + 1 the same after an inserted
word. A last stack holds the end of the sentence. The language model's look-up is here too, because numba's
cache goes stale when kernels call each other across files.
"""

from typing import Any, NamedTuple

import numpy as np

from paraphrase_lab.compiled import inner, step

UNKNOWN, START, END = range(3)  # The language model's first three words
PADDING = -1  # Fills a row of `Moves.words` after the option's last word
NO_OPTION = -1  # The step to the end of the sentence
ARCS_PER_HYPOTHESIS = 16
Array = np.ndarray
Record = Any  # One element of a structured array

# Two hypotheses that agree in the first five fields have the same future, and are recombined.
HYPOTHESIS = np.dtype(
    [
        ("first", np.int64),  # The first uncovered position
        ("covered", np.int64),  # The covered positions from there on, as bits
        ("state", np.int64),  # The language model's context
        ("centre", np.int64),  # The centre of the last tablet
        ("nulls", np.int64),  # How many words were given to NULL
        ("parent", np.int64),  # The hypothesis that this one extends
        ("option", np.int64),  # The option that extended it
        ("score", np.float64),
        ("priority", np.float64),  # The score, less the estimate for the words that it covers
    ]
)
ARC = np.dtype([("node", np.int64), ("parent", np.int64), ("option", np.int64), ("score", np.float64)])
TALLY = np.dtype(
    [
        ("tried", np.int64),  # Candidates for the stack being filled
        ("held", np.int64),  # Those of them that are in the beam
        ("best", np.float64),  # The highest priority so far
        ("threshold", np.float64),  # The priority that a new candidate must beat
    ]
)


class Ngrams(NamedTuple):
    """A back-off language model as a tree: the words are its first nodes, then bigrams, then trigrams."""

    word: Array  # Each node's last word
    log_probability: Array
    log_backoff: Array
    children: Array  # Where each node's continuations begin, sorted by word
    next_state: Array  # The longest context that still matters after a node


class Moves(NamedTuple):
    """What the search may do with one sentence, sorted by first position and then by words covered."""

    begin: Array  # [first position, words covered]: where those options begin. Insertions are at [0, 0].
    covers: Array  # The covered positions as bits, from the first
    centre: Array  # 0 for a word given to NULL
    words: Array  # The output, as the language model's numbers
    closes: Array  # Whether it copies the sentence's final mark, after which nothing may be written
    head: Array  # log d of a jump from the previous centre, with no jump in the middle
    null: Array  # log P(so many NULL words)
    window: int  # How far past the first uncovered word an option may begin; 0 is monotone


class Search(NamedTuple):
    """One sentence's problem, and how widely to search it."""

    moves: Moves
    scores: Array  # Each option's own score
    estimates: Array  # The most that any options could earn on the words that each one covers
    model: Ngrams
    language_weight: float
    beam: int
    margin: float
    keep_arcs: bool


class Graph(NamedTuple):
    """The hypotheses that survived, stack after stack, and the ways to reach them."""

    nodes: Array  # of HYPOTHESIS
    stacks: Array  # Where each stack begins among the nodes
    arcs: Array  # of ARC


class Candidates(NamedTuple):
    """The hypotheses that compete for one stack."""

    tried: Array  # of HYPOTHESIS
    ranked: Array  # The numbers of those in the beam, best first
    targets: Array  # The node that each was recombined into


@step
def advance(model: Ngrams, state: int, word: int) -> tuple[float, int]:
    """Return log P(word | state), and the state that follows."""
    backoff = 0.0
    while True:
        low, high = model.children[state], model.children[state + 1]
        while low < high:
            middle = (low + high) // 2
            if model.word[middle] == word:
                return backoff + model.log_probability[middle], model.next_state[middle]
            if model.word[middle] < word:
                low = middle + 1
            else:
                high = middle
        backoff += model.log_backoff[state]
        if state == model.word[state]:  # The context is one word, so only the unigram is left.
            return backoff + model.log_probability[word], word
        state = model.word[state]


@step
def read_words(model: Ngrams, state: int, words: Array) -> tuple[float, int]:
    """Return log P(words | state), and the state that follows."""
    total = 0.0
    for word in words:
        if word == PADDING:
            break
        gain, state = advance(model, state, word)
        total += gain
    return total, state


def beam_search(
    moves: Moves, scores: Array, model: Ngrams, weight: float, beam: int, margin: float, keep_arcs: bool
) -> Graph:
    """Return the search graph. Its first node is the empty hypothesis, and its last the finished one."""
    m = len(moves.begin)
    stack_count = 2 * m + 3
    search = Search(moves, scores, np.zeros(len(scores)), model, weight, beam, margin, keep_arcs)
    if moves.window:  # A monotone search only compares hypotheses that cover the same words.
        estimate_options(search, np.full(m, -np.inf))

    # The kernels allocate nothing, which keeps them quick to compile and to call.
    nodes = np.empty(stack_count * beam, HYPOTHESIS)
    nodes[0] = (0, 0, START, 0, 0, 0, NO_OPTION, 0.0, 0.0)
    stacks = np.ones(stack_count + 1, np.int64)
    stacks[0] = 0
    arcs = np.empty(ARCS_PER_HYPOTHESIS * len(nodes) if keep_arcs else 0, ARC)
    most = 2 * beam * (len(scores) + 1)
    candidates = Candidates(np.empty(most, HYPOTHESIS), np.empty(most, np.int64), np.empty(most, np.int64))

    arc_count = fill_stacks(search, Graph(nodes, stacks, arcs), candidates, np.zeros(1, TALLY))
    return Graph(nodes[: stacks[-1]], stacks, arcs[:arc_count])


@step
def estimate_options(search: Search, best_per_word: Array) -> None:
    """Fill `search.estimates`, the usual future cost, from the best score per word at each position."""
    moves = search.moves
    for start in range(len(moves.begin)):
        for size in range(1, moves.begin.shape[1] - 1):
            for option in range(moves.begin[start, size], moves.begin[start, size + 1]):
                alone = search.scores[option]
                for word in moves.words[option]:
                    if word != PADDING:
                        alone += search.language_weight * search.model.log_probability[word]
                position, bits = start, moves.covers[option]
                while bits:
                    if bits & 1:
                        best_per_word[position] = max(best_per_word[position], alone / size)
                    position, bits = position + 1, bits >> 1
    for start in range(len(moves.begin)):
        for option in range(moves.begin[start, 1], moves.begin[start, -1]):
            position, bits = start, moves.covers[option]
            while bits:
                if bits & 1:
                    search.estimates[option] += best_per_word[position]
                position, bits = position + 1, bits >> 1


@step
def fill_stacks(search: Search, graph: Graph, candidates: Candidates, tallies: Array) -> int:
    """Fill each stack in turn from the ones before it. Return the number of arcs."""
    tally = tallies[0]
    last = len(graph.stacks) - 2
    arc_count = 0
    for stack in range(1, last + 1):
        inserting = stack % 2 == 1
        if not inserting:  # An insertion competes with the hypotheses that it extends.
            tally.best = -np.inf
        tally.threshold = tally.best - search.margin
        tally.tried = tally.held = 0

        if stack == last:
            end_sentence(search, graph, candidates, tally)
        elif inserting:
            insert_word(search, graph, candidates, tally, stack)
        else:
            cover_words(search, graph, candidates, tally, stack // 2)

        prune(search, graph, candidates, tally, stack)
        if search.keep_arcs:
            arc_count = record_arcs(search, graph, candidates, tally, stack, arc_count)
    return arc_count


@inner
def cover_words(search: Search, graph: Graph, candidates: Candidates, tally: Record, covered: int) -> None:
    """Extend earlier hypotheses by each option that brings them to `covered` source words."""
    moves = search.moves
    m, longest = len(moves.begin), moves.begin.shape[1] - 2
    for size in range(1, min(longest, covered) + 1):
        source = 2 * (covered - size)
        for parent in range(graph.stacks[source], graph.stacks[source + 2]):
            old = graph.nodes[parent]
            after_insertion = parent >= graph.stacks[source + 1]
            for start in range(old.first, min(old.first + moves.window + 1, m)):
                ahead = start - old.first
                if (old.covered >> ahead) & 1:
                    continue
                jump = log_distortion(moves, start + 1 - old.centre)
                for option in range(moves.begin[start, size], moves.begin[start, size + 1]):
                    if moves.closes[option] and covered < m:
                        continue
                    score = old.score + search.scores[option]
                    centre, nulls = old.centre, old.nulls
                    if moves.centre[option] == 0:
                        # NULL's words write nothing, so one order of taking them is enough.
                        if ahead > 0 or after_insertion:
                            continue
                        score = score + moves.null[nulls + 1] - moves.null[nulls]
                        nulls += 1
                    elif moves.window:
                        score += jump
                        centre = moves.centre[option]
                    bits = moves.covers[option] << ahead
                    if not bits & old.covered:
                        extend(search, candidates, tally, old, parent, option, score, bits, centre, nulls)


@inner
def insert_word(search: Search, graph: Graph, candidates: Candidates, tally: Record, stack: int) -> None:
    """Extend the previous stack by each word that covers nothing."""
    for parent in range(graph.stacks[stack - 1], graph.stacks[stack]):
        old = graph.nodes[parent]
        if old.option != NO_OPTION and search.moves.closes[old.option]:
            continue
        for option in range(search.moves.begin[0, 0], search.moves.begin[0, 1]):
            score = old.score + search.scores[option]
            bits = search.moves.covers[option]
            extend(search, candidates, tally, old, parent, option, score, bits, old.centre, old.nulls)


@inner
def end_sentence(search: Search, graph: Graph, candidates: Candidates, tally: Record) -> None:
    """Score the end of the sentence after each hypothesis that covers every word. They all recombine."""
    for parent in range(graph.stacks[-4], graph.stacks[-2]):
        old, new = graph.nodes[parent], candidates.tried[tally.tried]
        gain, _ = advance(search.model, old.state, END)
        new.first = new.covered = new.state = new.centre = new.nulls = 0
        new.parent, new.option = parent, NO_OPTION
        new.score = new.priority = old.score + search.language_weight * gain
        admit(candidates, tally, search.beam)


@inner
def log_distortion(moves: Moves, jump: int) -> float:
    middle = len(moves.head) // 2
    return moves.head[min(max(middle + jump, 0), 2 * middle)]


@inner
def extend(
    search: Search,
    candidates: Candidates,
    tally: Record,
    old: Record,
    parent: int,
    option: int,
    score: float,
    bits: int,
    centre: int,
    nulls: int,
) -> None:
    """Add the language model's score for the option's words, and offer the new hypothesis to the beam."""
    estimate = old.score - old.priority + search.estimates[option]
    if not score - estimate > tally.threshold:  # The language model can only lower it.
        return
    gain, state = read_words(search.model, old.state, search.moves.words[option])
    score += search.language_weight * gain
    if not score - estimate > tally.threshold:
        return

    first, covered = old.first, old.covered | bits
    while covered & 1:
        first, covered = first + 1, covered >> 1
    new = candidates.tried[tally.tried]
    new.first, new.covered = first, covered
    new.state, new.centre, new.nulls = state, centre, nulls
    new.parent, new.option = parent, option
    new.score, new.priority = score, score - estimate
    admit(candidates, tally, search.beam)

    tally.best = max(tally.best, new.priority)
    tally.threshold = tally.best - search.margin
    if tally.held == search.beam and not search.keep_arcs:  # Arcs come from the worse ones too.
        worst = candidates.tried[candidates.ranked[search.beam - 1]]
        tally.threshold = max(tally.threshold, worst.priority)


@inner
def admit(candidates: Candidates, tally: Record, beam: int) -> None:
    """Rank the newest candidate in place of one with the same future, or of the last, if it beats that."""
    tried, ranked = candidates.tried, candidates.ranked
    new = tried[tally.tried]
    place = 0
    while place < tally.held and not same_future(tried[ranked[place]], new):
        place += 1
    place = min(place, beam - 1)
    if place == tally.held or new.priority > tried[ranked[place]].priority:
        rank(candidates, tally.tried, place)
    tally.held = max(tally.held, place + 1)
    tally.tried += 1


@inner
def prune(search: Search, graph: Graph, candidates: Candidates, tally: Record, stack: int) -> None:
    """Keep, as this stack's nodes, the candidates in the beam that are within the margin of the best."""
    end = graph.stacks[stack]
    for k in candidates.ranked[: tally.held]:
        if candidates.tried[k].priority > tally.best - search.margin:
            graph.nodes[end] = candidates.tried[k]
            end += 1
    graph.stacks[stack + 1] = end


@inner
def record_arcs(
    search: Search, graph: Graph, candidates: Candidates, tally: Record, stack: int, arc_count: int
) -> int:
    """Add an arc for each good candidate that was recombined into a node. Return the number of arcs."""
    arriving = 0
    for k in range(tally.tried):
        if not candidates.tried[k].priority > tally.best - search.margin:
            continue
        for node in range(graph.stacks[stack], graph.stacks[stack + 1]):
            if same_future(graph.nodes[node], candidates.tried[k]):
                candidates.targets[k] = node
                rank(candidates, k, arriving)
                arriving += 1
                break
    room = ARCS_PER_HYPOTHESIS * search.beam * stack - arc_count
    for k in candidates.ranked[: min(arriving, room)]:
        arc, candidate = graph.arcs[arc_count], candidates.tried[k]
        arc.node = candidates.targets[k]
        arc.parent, arc.option, arc.score = candidate.parent, candidate.option, candidate.score
        arc_count += 1
    return arc_count


@inner
def rank(candidates: Candidates, k: int, place: int) -> None:
    """Put candidate k at `place` or further up, behind those that are as good."""
    tried, ranked = candidates.tried, candidates.ranked
    while place > 0 and tried[ranked[place - 1]].priority < tried[k].priority:
        ranked[place] = ranked[place - 1]
        place -= 1
    ranked[place] = k


@inner
def same_future(a: Record, b: Record) -> bool:
    if a.state != b.state or a.centre != b.centre:
        return False
    return a.first == b.first and a.covered == b.covered and a.nulls == b.nulls
