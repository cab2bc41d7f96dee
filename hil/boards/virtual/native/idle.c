// Jumps over idle time, with the same result as running it.
//
// If a poll finds registers and RAM exactly as an earlier poll did, and nothing that was read in
// between has changed, the program is in a loop that repeats to the cycle until something does.
// Whole turns of that loop can be added to the clock instead of being run.
#include "chip.h"

// A snapshot that has not come round again by then was taken outside the loop.
enum { MOST_POLLS_IN_A_TURN = 8 };

static bool same(const void *a, const void *b, uint32_t size) {
    uint8_t difference = 0;
    for (uint32_t i = 0; i < size; i++) difference |= ((uint8_t *)a)[i] ^ ((uint8_t *)b)[i];
    return !difference;
}

// Call before a read whose value changes only at known times, then note_change_at the next one.
void skip_idle_turns(Chip *chip) {
    State *state = &chip->state;
    Snapshot *then = &chip->snapshot;
    if (!state->skips_idle) return;

    if (state->cycles < then->until) {
        if (state->pc == then->pc && same(state->x, then->x, sizeof then->x) &&
            same(state->ram, then->ram, RAM_SIZE)) {
            uint64_t turn = state->cycles - then->cycles;
            uint64_t end = earlier(then->until, earlier(chip->run_until, chip->collect_at));
            uint64_t skipped = (end - 1 - state->cycles) / turn * turn;
            state->idle_cycles += skipped;
            then->cycles = state->cycles += skipped;
            then->polls = 0;
            return;
        }
        if (++then->polls < MOST_POLLS_IN_A_TURN) return;
    }
    then->cycles = state->cycles, then->until = NEVER, then->pc = state->pc, then->polls = 0;
    copy_bytes(then->x, state->x, sizeof then->x);
    copy_bytes(then->ram, state->ram, RAM_SIZE);
}

void note_change_at(Chip *chip, uint64_t cycle) {
    chip->snapshot.until = earlier(chip->snapshot.until, cycle);
}
