// Runs random bytes as code, from random places, and prints how often each Stop came up.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chip.h"
#include "mailbox.h"

static uint32_t next(void) {
    static uint64_t state = 2026;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

// Random values almost never point at anything, so registers start near the edge of something.
static uint32_t near_an_edge(void) {
    static const uint32_t edges[] = {
        0,          FLASH_SIZE, FLASH_BASE,   FLASH_BASE + FLASH_SIZE, BOOT_BASE + BOOT_SIZE,
        BOOT_BASE,  RAM_BASE,   MAILBOX_BASE, RAM_BASE + RAM_SIZE,     MAILBOX_BASE - 64,
        0x40010800, 0x40011400, 0xE000F008,   MAILBOX_BASE + 32,
    };
    return edges[next() % (sizeof edges / sizeof *edges)] + (next() % 32 - 16) * 4;
}

int main(void) {
    static uint8_t noise[FLASH_SIZE];
    unsigned stops[STOP_UNMODELLED_FEATURE + 1] = {0};
    for (int round = 0; round < 60; round++) {
        Chip *chip = calloc(1, sizeof *chip);
        State *state = &chip->state;
        for (uint32_t i = 0; i < FLASH_SIZE; i++) noise[i] = (uint8_t)next();
        chip_program(chip, 0, noise, FLASH_SIZE);
        memcpy(state->ram, noise + 1000, RAM_SIZE);
        memcpy(state->boot, noise + 5000, BOOT_SIZE);
        state->skips_idle = true;
        chip_start(chip, FLASH_BASE);
        for (int attempt = 0; attempt < 20000; attempt++) {
            for (int i = 1; i < REGISTERS; i++) state->x[i] = near_an_edge();
            state->pc = next() % 4 ? FLASH_BASE + next() % FLASH_SIZE / 2 * 2 : near_an_edge();
            state->work_limit = state->cycles - state->idle_cycles + next() % 1000;
            if (next() % 4) state->stack_floor = 0;
            if (next() % 64 == 0) chip_deliver(chip, noise);
            if (next() % 64 == 0) state->cycles += 400000;
            stops[chip_run(chip, state->cycles + 500)]++;
        }
        free(chip);
    }
    for (unsigned i = 0; i < sizeof stops / sizeof *stops; i++) printf("%u\n", stops[i]);
}
