"""The E steps of Model 1, the HMM, Model 3 and Model 4 (Brown et al. 1993; Och and Ney 2003).

A pair has l given words, after NULL at position 0, and m generated words. `a[j]` is the position that
generated word j comes from, and `t[j, i]` is t(word j | word i) for the pair at hand. Arrays of indices
are unsigned, which spares numba a test for a negative index at every use.
"""

from math import log
from typing import Any, NamedTuple

import numpy as np

from paraphrase_lab.compiled import inner, step

MODEL_1, HMM, MODEL_3, MODEL_4 = range(4)
BEST_ONLY = -1  # No stage of training: find the scorer's best alignment, and count nothing.
MAX_WORDS = 100
MAX_FERTILITY = 9
FLOOR = 1e-7  # The least probability in any table
UNIFORM_SHARE = 0.2  # Jumps are mixed with this much of the uniform distribution, as in GIZA++.
NULL_JUMP = 0.286  # The HMM's chance that the next word comes from NULL
NO_SWAP = -1  # In a change to an alignment: one word moves, and no other takes its place.
TINY = 1e-300  # Keeps a product of many probabilities from becoming 0
NEGLIGIBLE = 1e-3  # A neighbour this much less likely than the summit is passed over.
Array = np.ndarray
int64: Any = np.int64  # Positions are passed on as this, since each other type would compile a step again.


class Bitext(NamedTuple):
    """All pairs end to end. `cells` has each (j, i) of each pair, as its place in the translation table."""

    given: Array
    given_start: Array
    generated_start: Array
    cells: Array
    cell_start: Array


class Tables(NamedTuple):
    """The models' probabilities, or the expected counts from which they are estimated."""

    translation: Array  # t(generated | given), one entry per pair of words that meet
    jump: Array  # HMM: [MAX_WORDS + i - previous i]
    first: Array  # HMM: [l, i] of the first word
    last: Array  # HMM: [l, i] of the last word
    fertility: Array  # n(fertility | given word): [word, fertility]
    null: Array  # p0, p1
    distortion: Array  # Model 3: d(j | i, m) at [m, i, j]
    head: Array  # Model 4: [MAX_WORDS + j - centre of the previous cept]
    tail: Array  # Model 4: [j - previous j of the same cept]


class Pair(NamedTuple):
    """One pair's view of the models, and room to work in."""

    words: Array
    t: Array
    start: Array
    move: Array
    end: Array
    a: Array
    fertility: Array
    gain: Array  # The factor that one more word would bring at each position
    first: Array  # The cepts of `a`: each one's first j, latest j and sum of positions
    latest: Array
    total: Array
    jumps: Array  # Model 4's jumps under `a`: to heads in row 0, within cepts in row 1


@step
def index_cells(
    text: Bitext, generated: Array, order: Array, pair_of: Array, by_word: Array, found: Array
) -> int:
    """Fill `text.cells`, taking the given words in sorted `order`. List each entry's words in `found`."""
    entry_of, owner = by_word[0], by_word[1]
    rows, columns = found[0], found[1]
    entries = 0
    for place in order:
        word, n = text.given[place], pair_of[place]
        cell = text.cell_start[n] + place - text.given_start[n]
        for other in generated[text.generated_start[n] : text.generated_start[n + 1]]:
            if owner[other] != word:
                owner[other], entry_of[other] = word, entries
                rows[entries], columns[entries] = word, other
                entries += 1
            text.cells[cell] = entry_of[other]
            cell += text.given_start[n + 1] - text.given_start[n]
    return entries


@inner
def model1_counts(pair: Pair, posterior: Array) -> float:
    """Share each generated word among the positions in proportion to t. Return the log-likelihood."""
    m, positions = pair.t.shape
    log_likelihood = 0.0
    for j in range(m):
        total, best = 0.0, 0
        for i in range(positions):
            total += pair.t[j, i]
            if pair.t[j, i] > pair.t[j, best]:
                best = i
        for i in range(positions):
            posterior[j, i] = pair.t[j, i] / total
        pair.a[j] = best
        log_likelihood += log(total / positions)
    return log_likelihood


@inner
def hmm_transitions(model: Tables, l: int, start: Array, move: Array, end: Array) -> None:
    """Fill in the HMM's transitions for a sentence of l words, mixed with the uniform distribution."""
    learned, uniform = 1 - UNIFORM_SHARE, UNIFORM_SHARE / l
    for before in range(1, l + 1):
        start[before] = learned * model.first[l, before] + uniform
        end[before] = learned * model.last[l, before] + uniform
        total = 0.0
        for i in range(1, l + 1):
            total += model.jump[MAX_WORDS + i - before]
        for i in range(1, l + 1):
            jump = learned * model.jump[MAX_WORDS + i - before] / total + uniform
            move[before, i] = (1 - NULL_JUMP) * jump


@inner
def hmm_forward(pair: Pair, work: Array) -> float:
    """Fill in the scaled forward probabilities, and return the log-likelihood.

    Each position has a real state, and a NULL state that remembers it. `either` is the sum of the two.
    """
    t, move = pair.t, pair.move
    m, l = t.shape[0], t.shape[1] - 1
    real, either, scale = work[0], work[1], work[3, 0]
    log_likelihood = 0.0
    for j in range(m):
        scale[j] = 0.0
        for i in range(1, l + 1):
            if j == 0:
                arriving = pair.start[i] * (1 - NULL_JUMP)
                staying = pair.start[i]
            else:
                arriving = 0.0
                for before in range(1, l + 1):
                    arriving += either[j - 1, before] * move[before, i]
                staying = either[j - 1, i]
            ending = pair.end[i] if j == m - 1 else 1.0
            real[j, i] = arriving * t[j, i]
            either[j, i] = real[j, i] + staying * NULL_JUMP * t[j, 0]
            scale[j] += either[j, i] * ending
        for i in range(1, l + 1):
            real[j, i] /= scale[j]
            either[j, i] /= scale[j]
        log_likelihood += log(scale[j])
    return log_likelihood


@inner
def hmm_backward(pair: Pair, counts: Tables, posterior: Array, work: Array) -> None:
    """Run backwards over the forward probabilities, counting each link and jump as expected."""
    t, move = pair.t, pair.move
    m, l = t.shape[0], t.shape[1] - 1
    real, either, backward, scale = work[0], work[1], work[2], work[3, 0]
    for j in range(m - 1, -1, -1):
        posterior[j, 0] = 0.0
        for i in range(1, l + 1):
            if j == m - 1:
                backward[j, i] = pair.end[i]
                counts.last[l, i] += either[j, i] * backward[j, i]
            else:
                onward = NULL_JUMP * t[j + 1, 0] * backward[j + 1, i]
                reached = either[j, i] / scale[j + 1]
                jumps = counts.jump[MAX_WORDS - i :]
                for after in range(1, l + 1):
                    path = move[i, after] * t[j + 1, after] * backward[j + 1, after]
                    jumps[after] += reached * path
                    onward += path
                backward[j, i] = onward / scale[j + 1]
            posterior[j, i] = real[j, i] * backward[j, i]
            posterior[j, 0] += (either[j, i] - real[j, i]) * backward[j, i]
            if j == 0:
                counts.first[l, i] += either[j, i] * backward[j, i]


@inner
def hmm_viterbi(pair: Pair, work: Array) -> None:
    """Set `pair.a` to the HMM's likeliest alignment."""
    t = pair.t
    m, l = t.shape[0], t.shape[1] - 1
    best, came_from = work[0], work[1]  # It came from 0 if the word went to NULL and the position stayed.
    cutoff = 0.99 * UNIFORM_SHARE / l  # Even the least likely jump from the best position beats this.
    for j in range(m):
        for i in range(1, l + 1):
            best[j, i] = pair.start[i] * (1 - NULL_JUMP) if j == 0 else 0.0
            came_from[j, i] = i
        for before in range(1, l + 1):
            if j == 0 or best[j - 1, before] <= cutoff:
                continue
            reached = best[j - 1, before]
            for i in range(1, l + 1):
                path = reached * pair.move[before, i]
                came_from[j, i] = before if path > best[j, i] else came_from[j, i]
                best[j, i] = max(path, best[j, i])
        top = 0.0
        for i in range(1, l + 1):
            arriving = best[j, i] * t[j, i]
            staying = (pair.start[i] if j == 0 else best[j - 1, i]) * NULL_JUMP * t[j, 0]
            best[j, i] = max(arriving, staying)
            if arriving < staying:
                came_from[j, i] = 0
            top = max(top, best[j, i])
        for i in range(1, l + 1):
            best[j, i] /= top
    position = 1
    for i in range(2, l + 1):
        if best[m - 1, i] * pair.end[i] > best[m - 1, position] * pair.end[position]:
            position = i
    for j in range(m - 1, -1, -1):
        origin = int(came_from[j, position])
        if origin == 0:
            pair.a[j] = 0
        else:
            pair.a[j] = position
            position = origin


@inner
def has_room(pair: Pair, i: int) -> bool:
    """Return whether position i can take one more word. NULL can take half of them."""
    return pair.fertility[i] < (MAX_FERTILITY if i else len(pair.a) // 2)


@inner
def count_fertilities(pair: Pair) -> None:
    """Count each position's words. One that a full position cannot take goes to the best with room."""
    for i in range(len(pair.words)):
        pair.fertility[i] = 0
    for j in range(len(pair.a)):
        if not has_room(pair, int64(pair.a[j])):
            best = 0.0
            for i in range(len(pair.words)):
                if has_room(pair, i) and pair.t[j, i] > best:
                    best, pair.a[j] = pair.t[j, i], i
        pair.fertility[pair.a[j]] += 1


@inner
def model4_jumps(pair: Pair) -> tuple[int, int]:
    """Fill `pair.jumps`, and return how many words head a cept and how many follow in one."""
    heads = tails = centre = 0
    for i in range(len(pair.words)):
        pair.total[i] = 0
    for j in range(1, len(pair.a) + 1):
        i = pair.a[j - 1]
        if pair.total[i] == 0:
            pair.first[i] = j
        elif i > 0:
            pair.jumps[1, tails] = j - pair.latest[i]
            tails += 1
        pair.latest[i] = j
        pair.total[i] += j
    for i in range(1, len(pair.words)):
        if pair.fertility[i]:
            pair.jumps[0, heads] = MAX_WORDS + pair.first[i] - centre
            heads += 1
            size = pair.fertility[i]
            centre = pair.total[i] if size == 1 else (pair.total[i] + size - 1) // size
    return heads, tails


@inner
def placement(pair: Pair, model: Tables, scorer: int) -> float:
    """Return the part of P(generated, a | given) that says where words go, under the HMM or Model 4."""
    a, m = pair.a, len(pair.a)
    learned = 1 - UNIFORM_SHARE
    probability = 1.0
    if scorer == HMM:
        before = 0
        for i in a:
            if i == 0:
                probability *= NULL_JUMP
            else:
                probability *= pair.move[before, i] if before else pair.start[i] * (1 - NULL_JUMP)
                before = i
        return probability * pair.end[before]
    heads, tails = model4_jumps(pair)
    for k in range(heads):
        probability *= learned * model.head[pair.jumps[0, k]] + UNIFORM_SHARE / (2 * m - 1)
    for k in range(tails):
        probability *= learned * model.tail[pair.jumps[1, k]] + UNIFORM_SHARE / (m - 1)
    return max(probability, TINY)


@inner
def one_more(pair: Pair, model: Tables, scorer: int, i: int, fertility: int) -> float:
    """Return the factor by which the probability grows when position i has `fertility` + 1 words instead."""
    if scorer == HMM:
        return 1.0
    if i > 0:
        orders = fertility + 1 if scorer == MODEL_3 else 1  # Model 3 can place φ words in φ! orders.
        word = pair.words[i]
        return orders * model.fertility[word, fertility + 1] / model.fertility[word, fertility]
    free = len(pair.a) - 2 * fertility
    ways = free * (free - 1) / ((fertility + 1) * (free + fertility))
    return ways * model.null[1] / model.null[0] ** 2


@inner
def change(pair: Pair, j: int, i: int, other: int) -> int:
    """Move word j to position i, and if `other` is a word, move that to j's. Return what undoes it."""
    before = int64(pair.a[j])
    pair.a[j] = i
    if other != NO_SWAP:
        pair.a[other] = before
    else:
        pair.fertility[before] -= 1
        pair.fertility[i] += 1
    return before


@inner
def score_neighbours(pair: Pair, model: Tables, scorer: int, changes: Array, odds: Array) -> int:
    """List the single moves and swaps, each with its probability relative to the present alignment's."""
    a, t, m, positions = pair.a, pair.t, len(pair.a), len(pair.words)
    gain, found = pair.gain, 0
    present = 1.0 if scorer == MODEL_3 else placement(pair, model, scorer)
    for i in range(positions):
        gain[i] = one_more(pair, model, scorer, i, pair.fertility[i]) if has_room(pair, i) else 0.0
    for j in range(m):
        here = int64(a[j])
        unlinked = 1 / t[j, here]
        leaving = unlinked / one_more(pair, model, scorer, here, pair.fertility[here] - 1)
        for i in range(positions):
            odds[found] = t[j, i] * gain[i] * leaving
            if odds[found] > NEGLIGIBLE and i != here:
                changes[found, 0], changes[found, 1], changes[found, 2] = j, i, NO_SWAP
                found += 1
        for other in range(j):
            i = a[other]
            swapped = t[j, i] * t[other, here] * unlinked
            if swapped > NEGLIGIBLE * t[other, i] and i != here:
                odds[found] = swapped / t[other, i]
                changes[found, 0], changes[found, 1], changes[found, 2] = j, i, other
                found += 1
    # Placement is the costly part, and seldom makes up for a negligible rest, so it comes last.
    if scorer != MODEL_3:
        for k in range(found):
            before = change(pair, changes[k, 0], changes[k, 1], changes[k, 2])
            odds[k] *= placement(pair, model, scorer) / present
            change(pair, changes[k, 0], before, changes[k, 2])
    return found


@inner
def climb(pair: Pair, model: Tables, scorer: int, changes: Array, odds: Array) -> int:
    """Take the best move or swap until none helps. Return the number of the summit's neighbours."""
    m = len(pair.a)
    if scorer == MODEL_3:  # It places each word alone, so d can join t.
        for j in range(m):
            for i in range(1, len(pair.words)):
                pair.t[j, i] *= model.distortion[m, i, j]
    count_fertilities(pair)
    while True:
        found = score_neighbours(pair, model, scorer, changes, odds)
        best = 0
        for k in range(found):
            if odds[k] > odds[best]:
                best = k
        if found == 0 or odds[best] <= 1 + 1e-9:
            return found
        change(pair, changes[best, 0], changes[best, 1], changes[best, 2])


@inner
def add_alignment(pair: Pair, counts: Tables, posterior: Array, stage: int, weight: float) -> None:
    """Count the links, fertilities and jumps of `pair.a`, with this weight."""
    m = len(pair.a)
    for j in range(m):
        posterior[j, pair.a[j]] += weight
    for i in range(1, len(pair.words)):
        counts.fertility[pair.words[i], pair.fertility[i]] += weight
    counts.null[0] += weight * (m - 2 * pair.fertility[0])
    counts.null[1] += weight * pair.fertility[0]
    if stage == MODEL_4:
        heads, tails = model4_jumps(pair)
        for k in range(heads):
            counts.head[pair.jumps[0, k]] += weight
        for k in range(tails):
            counts.tail[pair.jumps[1, k]] += weight


@inner
def log_probability(pair: Pair, model: Tables, scorer: int) -> float:
    """Return log P(generated, a | given)."""
    total = 0.0 if scorer == MODEL_3 else log(placement(pair, model, scorer))
    for j in range(len(pair.a)):
        total += log(pair.t[j, pair.a[j]])
    if scorer == HMM:  # It has no fertilities.
        return total
    for i in range(len(pair.words)):
        factor = model.fertility[pair.words[i], 0] if i else model.null[0] ** len(pair.a)
        for fertility in range(pair.fertility[i]):
            factor *= one_more(pair, model, scorer, i, fertility)
        total += log(max(factor, TINY))
    return total


@inner
def fertility_counts(
    pair: Pair, counts: Tables, posterior: Array, stage: int, changes: Array, odds: Array
) -> float:
    """Count over the summit and its neighbours. Return the log of their probability, relative to its own."""
    total = 1.0
    for k in range(len(odds)):
        if odds[k] > NEGLIGIBLE:
            total += odds[k]
    add_alignment(pair, counts, posterior, stage, 1 / total)
    for k in range(len(odds)):
        if odds[k] > NEGLIGIBLE:
            before = change(pair, changes[k, 0], changes[k, 1], changes[k, 2])
            add_alignment(pair, counts, posterior, stage, odds[k] / total)
            change(pair, changes[k, 0], before, changes[k, 2])
    return log(total)


def room_for(longest: int) -> tuple[Array, ...]:
    """Return the arrays that `expect` works in. Allocating them in a kernel takes numba long to compile."""
    size = longest + 1
    work = np.zeros((4, size, size))  # The HMM's trellises
    hmm = np.zeros((size, size + 2, size))  # For each length: the moves, then the starts, then the ends
    cepts = np.zeros((4, size), np.int64)  # A pair's fertility, first, latest and total
    changes = np.zeros((2 * size * size, 3), np.int64)  # Each neighbour's j, i and other
    odds = np.zeros(2 * size * size)
    grids = np.zeros((2, size * size))  # A pair's t, and its posterior
    jumps = np.zeros((2, size), np.uint32)
    return work, hmm, cepts, changes, odds, grids, jumps


@step
def expect(
    text: Bitext,
    begin: int,
    end: int,
    model: Tables,
    counts: Tables,
    stage: int,
    scorer: int,
    alignments: Array,
    room: tuple[Array, ...],
) -> float:
    """Return the log-likelihood of pairs `begin` to `end`, after one E step of `stage` over them.

    `scorer` weighs the alignments. The step adds to `counts`, and writes each pair's best alignment.
    """
    work, hmm, cepts, changes, odds, grids, jumps = room
    size, log_likelihood = len(hmm), 0.0
    for n in range(begin, end):
        words = text.given[text.given_start[n] : text.given_start[n + 1]]
        a = alignments[text.generated_start[n] : text.generated_start[n + 1]]
        cells = text.cells[text.cell_start[n] : text.cell_start[n + 1]]
        l, m = len(words) - 1, len(a)
        for k in range(len(cells)):
            grids[0, k], grids[1, k] = model.translation[cells[k]], 0.0
        t = grids[0, : len(cells)].reshape(m, l + 1)
        posterior = grids[1, : len(cells)].reshape(m, l + 1)
        start, move, final, gain = hmm[l, size], hmm[l], hmm[l, size + 1], work[3, 1]
        pair = Pair(words, t, start, move, final, a, cepts[0], gain, cepts[1], cepts[2], cepts[3], jumps)
        if pair.start[1] == 0:  # This is the first pair of its length.
            hmm_transitions(model, l, pair.start, pair.move, pair.end)
        if stage == MODEL_1:
            log_likelihood += model1_counts(pair, posterior)
        elif stage == HMM:
            log_likelihood += hmm_forward(pair, work)
            hmm_backward(pair, counts, posterior, work)
        else:
            hmm_viterbi(pair, work)
            if stage == BEST_ONLY and scorer == HMM:
                continue
            found = climb(pair, model, scorer, changes, odds)
            if stage == BEST_ONLY:
                continue
            around = fertility_counts(pair, counts, posterior, stage, changes, odds[:found])
            log_likelihood += log_probability(pair, model, scorer) + around
        for k in range(len(cells)):
            counts.translation[cells[k]] += grids[1, k]
        if stage == MODEL_3:
            for j in range(m):
                for i in range(1, l + 1):
                    counts.distortion[m, i, j] += posterior[j, i]
    return log_likelihood
