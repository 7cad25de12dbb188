"""Beam search, shared by every system. It knows how to combine options, not how they were scored."""

from typing import NamedTuple

import numpy as np

from paraphrase_lab.compiled import inner, step

UNKNOWN, START, END = range(3)
Array = np.ndarray
# A hypothesis is its first uncovered position, the covered positions from there on as bits, the language
# model's state, the centre of its last cept and its number of NULL words. Equal ones have the same future.
FIRST, COVERED, STATE, CENTRE, NULLS, PARENT, OPTION = range(7)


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
    words: Array  # The output, as the language model's numbers, padded with -1
    head: Array  # log d of a jump from the previous centre, with no jump in the middle
    null: Array  # log P(so many NULL words)
    window: int  # How far past the first uncovered word an option may begin; 0 is monotone


@step
def advance(model: Ngrams, state: int, word: int) -> tuple[float, int]:
    """log P(word | state), and the state that follows."""
    backoff = 0.0
    while True:
        low, high = model.children[state], model.children[state + 1]
        while low < high:
            middle = (low + high) // 2
            if model.word[middle] == word:
                return backoff + model.log_probability[middle], model.next_state[middle]
            low, high = (middle + 1, high) if model.word[middle] < word else (low, middle)
        backoff += model.log_backoff[state]
        if state == model.word[state]:
            return backoff + model.log_probability[word], word
        state = model.word[state]


@step
def read_words(model: Ngrams, state: int, words: Array) -> tuple[float, int]:
    total = 0.0
    for word in words:
        if word < 0:
            break
        gain, state = advance(model, state, word)
        total += gain
    return total, state


@step
def estimate_positions(
    moves: Moves, scores: Array, model: Ngrams, weight: float, value: Array, worth: Array
) -> None:
    """What each position could earn at best, and so each option's `worth`: the usual future cost."""
    for final in (False, True):
        for start in range(len(value)):
            for size in range(1, moves.begin.shape[1] - 1):
                for option in range(moves.begin[start, size], moves.begin[start, size + 1]):
                    alone = scores[option]
                    for word in moves.words[option]:
                        alone += weight * model.log_probability[word] if word >= 0 else 0.0
                    position, bits = start, moves.covers[option]
                    while bits:
                        if bits & 1 and final:
                            worth[option] += value[position]
                        elif bits & 1:
                            value[position] = max(value[position], alone / size)
                        position, bits = position + 1, bits >> 1


def beam_search(
    moves: Moves, scores: Array, model: Ngrams, weight: float, beam: int, margin: float, keep_arcs: bool
) -> tuple[Array, Array, Array, Array, Array]:
    """Stack 2c holds the best hypotheses that cover c words, and stack 2c + 1 the same plus an inserted word.

    Returns the hypotheses, their scores, the first of each stack, and arcs (to, from, option) with their
    scores. A last stack holds one hypothesis, the end of the sentence.
    """
    m = len(moves.begin)
    value, worth, stacks = np.full(m, -np.inf), np.zeros(len(scores)), np.ones(2 * m + 4, np.int64)
    if moves.window:
        estimate_positions(moves, scores, model, weight, value, worth)
    nodes, tried = (2 * m + 3) * beam, 2 * beam * (len(scores) + 1)
    kept, new = np.empty((nodes, 7), np.int64), np.empty((tried, 7), np.int64)
    arcs, arc_score = np.empty((16 * nodes * keep_arcs, 3), np.int64), np.empty(16 * nodes * keep_arcs)
    kept[0], score = (0, 0, START, 0, 0, 0, 0), np.empty((2, nodes))
    room = stacks, kept, score, new, np.empty((2, tried)), np.empty(tried, np.int64), arcs, arc_score
    count = fill_stacks(moves, scores, worth, model, weight, beam, margin, room)
    return kept[: stacks[-1]], score[0, : stacks[-1]], stacks, arcs[:count], arc_score[:count]


@step
def fill_stacks(
    moves: Moves,
    scores: Array,
    worth: Array,
    model: Ngrams,
    weight: float,
    beam: int,
    margin: float,
    room: tuple,
) -> int:
    """The search itself, in arrays that it is given. Returns the number of arcs, if there is room for any."""
    m, longest, middle = moves.begin.shape[0], moves.begin.shape[1] - 2, len(moves.head) // 2
    stacks, kept, of_kept, new, of_new, ranked, arcs, arc_score = room
    score, spent, new_score, priority = of_kept[0], of_kept[1], of_new[0], of_new[1]
    stacks[0], score[0], spent[0], best, arc_count = 0, 0.0, 0.0, 0.0, 0
    for stack in range(1, 2 * m + 3):
        covered, inserting, ending, found, held = stack // 2, stack % 2, stack == 2 * m + 2, 0, 0
        best = best if inserting else -np.inf
        bar = best - margin  # What a hypothesis must beat
        for size in range(1 - inserting, 1 if inserting else 2 if ending else min(longest, covered) + 1):
            source = 2 * (covered - size)
            for old in range(stacks[source], stacks[source + 2 - inserting]):
                if ending:
                    for field in range(7):
                        new[found, field] = 0
                    new[found, PARENT], new[found, OPTION] = old, -1
                    gain = weight * advance(model, kept[old, STATE], END)[0]
                    new_score[found] = priority[found] = score[old] + gain
                    held = admit(new, priority, ranked, held, beam, found)
                    found += 1
                    continue
                first, taken, so_far, paid = kept[old, FIRST], kept[old, COVERED], score[old], spent[old]
                for start in range(
                    0 if inserting else first, 1 if inserting else min(first + moves.window + 1, m)
                ):
                    ahead = max(start - first, 0)
                    if size and taken >> ahead & 1:
                        continue
                    jump = moves.head[min(max(middle + start + 1 - kept[old, CENTRE], 0), 2 * middle)]
                    for option in range(moves.begin[start, size], moves.begin[start, size + 1]):
                        centre, nulls, total = kept[old, CENTRE], kept[old, NULLS], so_far + scores[option]
                        if size and moves.centre[option] == 0:
                            if start > first or old >= stacks[source + 1]:  # One order of steps is enough.
                                continue
                            total, nulls = total + moves.null[nulls + 1] - moves.null[nulls], nulls + 1
                        elif size and moves.window:
                            total, centre = total + jump, moves.centre[option]
                        cost, bits = paid + worth[option], moves.covers[option] << ahead
                        if not total - cost > bar or bits & taken:  # The language model can only lower it.
                            continue
                        gain, state = read_words(model, kept[old, STATE], moves.words[option])
                        new_score[found] = total + weight * gain
                        priority[found] = new_score[found] - cost
                        if not priority[found] > bar:
                            continue
                        bits, reached = bits | taken, first
                        while bits & 1:
                            bits, reached = bits >> 1, reached + 1
                        new[found, FIRST], new[found, COVERED], new[found, STATE] = reached, bits, state
                        new[found, CENTRE], new[found, NULLS] = centre, nulls
                        new[found, PARENT], new[found, OPTION] = old, option
                        held = admit(new, priority, ranked, held, beam, found)
                        best, found = max(best, priority[found]), found + 1
                        bar = best - margin
                        if held == beam and len(arcs) == 0:  # Arcs come from the worse ones too.
                            bar = max(bar, priority[ranked[beam - 1]])
        end, arriving = stacks[stack], 0
        for k in ranked[:held]:
            if priority[k] > best - margin:
                for field in range(7):
                    kept[end, field] = new[k, field]
                score[end], spent[end] = new_score[k], new_score[k] - priority[k]
                end += 1
        stacks[stack + 1] = end
        for k in range(found if len(arcs) else 0):
            for node in range(stacks[stack], end):
                if priority[k] > best - margin and equal(kept[node], new[k]):
                    new[k, FIRST] = node  # Its own fields have served.
                    insert(priority, ranked, arriving, k)
                    arriving += 1
                    break
        for k in ranked[: min(arriving, 16 * beam * stack - arc_count)]:
            for column, field in enumerate((FIRST, PARENT, OPTION)):
                arcs[arc_count, column] = new[k, field]
            arc_score[arc_count] = new_score[k]
            arc_count += 1
    return arc_count


@inner
def admit(new: Array, priority: Array, ranked: Array, held: int, beam: int, k: int) -> int:
    """Rank hypothesis k in place of an equal or the last one, if it beats that. Returns how many are held."""
    place = 0
    while place < held and not equal(new[ranked[place]], new[k]):
        place += 1
    place = min(place, beam - 1)
    if place == held or priority[k] > priority[ranked[place]]:
        insert(priority, ranked, place, k)
    return max(held, place + 1)


@inner
def insert(priority: Array, ranked: Array, place: int, k: int) -> None:
    """Put k at `place` or further up, behind those that are as good."""
    while place and priority[ranked[place - 1]] < priority[k]:
        ranked[place], place = ranked[place - 1], place - 1
    ranked[place] = k


@inner
def equal(a: Array, b: Array) -> bool:
    if a[STATE] != b[STATE] or a[CENTRE] != b[CENTRE]:
        return False
    return a[FIRST] == b[FIRST] and a[COVERED] == b[COVERED] and a[NULLS] == b[NULLS]
