"""The kernel that picks a search's best moves."""

from dpbench import Array, jit


@jit
def fill_lowest(priorities: Array, best: Array) -> None:
    """An insertion sort that keeps only its head: most moves fail the first comparison."""
    count = best.shape[1]
    for row in range(len(priorities)):
        if count == 1:
            lowest, chosen = priorities[row, 0], 0
            for move in range(1, priorities.shape[1]):
                chosen = move if priorities[row, move] < lowest else chosen
                lowest = min(lowest, priorities[row, move])
            best[row, 0] = chosen
            continue
        for move in range(priorities.shape[1]):
            place = min(move, count)
            while place and priorities[row, move] < priorities[row, best[row, place - 1]]:
                if place < count:
                    best[row, place] = best[row, place - 1]
                place -= 1
            if place < count:
                best[row, place] = move
