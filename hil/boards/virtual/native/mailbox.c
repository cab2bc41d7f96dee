// The two one-report slots of the USB stack, and the host that polls them.
#include "mailbox.h"
#include "chip.h"

#define CYCLES_PER_MS (1000 * CYCLES_PER_US)
#define HOST_POLL_CYCLES (8 * CYCLES_PER_MS)

static uint64_t next_multiple(uint64_t cycles, uint32_t period) {
    return (cycles / period + 1) * period;
}

static uint32_t read_status(Chip *chip) {
    State *state = &chip->state;
    skip_idle_turns(chip);
    bool waiting = state->cycles < chip->alarm_at;
    if (waiting) note_change_at(chip, chip->alarm_at);
    if (!waiting && !chip->was_waiting) state->listened_at = state->cycles;
    chip->was_waiting = waiting;
    return (state->available ? MAILBOX_AVAILABLE : 0) | (waiting ? MAILBOX_WAITING : 0) |
           (chip->collect_at != NEVER ? MAILBOX_BUSY : 0);
}

bool mailbox_read(Chip *chip, uint32_t offset, uint32_t size, uint32_t *value) {
    State *state = &chip->state;
    if (offset == MAILBOX_STATUS) {
        *value = read_status(chip);
    } else if (offset == MAILBOX_MILLIS) {
        skip_idle_turns(chip);
        note_change_at(chip, next_multiple(state->cycles, CYCLES_PER_MS));
        *value = (uint32_t)(state->cycles / CYCLES_PER_MS);
    } else if (offset == MAILBOX_MICROS) {
        forget_snapshot(chip);
        *value = (uint32_t)(state->cycles / CYCLES_PER_US);
    } else if (offset - MAILBOX_RECEIVED < sizeof chip->taken) {
        *value = read_bytes(chip->taken + (offset - MAILBOX_RECEIVED), size);
    } else {
        return fail(chip, STOP_BAD_READ, MAILBOX_BASE + offset);
    }
    return true;
}

static void print(Chip *chip, int channel, uint8_t character) {
    State *state = &chip->state;
    uint32_t *length = &state->text_length[channel];
    if (*length < TEXT_SIZE) state->text[channel][(*length)++] = character;
    if (*length == TEXT_SIZE) chip->stop = STOP_TEXT_FULL;
    state->printed = true;
}

bool mailbox_write(Chip *chip, uint32_t offset, uint32_t size, uint32_t value) {
    State *state = &chip->state;
    forget_snapshot(chip);
    switch (offset) {
    case MAILBOX_ATTACH: state->attached = true; break;
    case MAILBOX_TAKE:
        copy_bytes(chip->taken, chip->slot, sizeof chip->slot);
        state->available = false;
        break;
    case MAILBOX_SEND:
        copy_bytes(chip->sending, chip->to_send, sizeof chip->sending);
        if (state->attached) chip->collect_at = next_multiple(state->cycles, HOST_POLL_CYCLES);
        break;
    case MAILBOX_ALARM: chip->alarm_at = state->cycles + (uint64_t)value * CYCLES_PER_US; break;
    case MAILBOX_STACK_FLOOR: state->stack_floor = value; break;
    case MAILBOX_PRINTF: print(chip, 0, (uint8_t)value); break;
    case MAILBOX_SERIAL: print(chip, 1, (uint8_t)value); break;
    case MAILBOX_UNMODELLED: return fail(chip, STOP_UNMODELLED_FEATURE, value);
    default:
        if (offset < MAILBOX_TO_SEND) return fail(chip, STOP_BAD_WRITE, MAILBOX_BASE + offset);
        write_bytes(chip->to_send + (offset - MAILBOX_TO_SEND), size, value);
    }
    return true;
}

// Puts a report from the host in the receive slot. Returns whether it displaced an unread one.
bool chip_deliver(Chip *chip, const uint8_t report[32]) {
    State *state = &chip->state;
    // A profile tells where the time went since the host last spoke.
    state->round++;
    chip->sampled_at = state->cycles;
    if (!state->attached) return false;

    bool displaces = state->available;
    if (displaces) copy_bytes(state->overwritten, chip->slot, sizeof chip->slot);
    copy_bytes(chip->slot, report, sizeof chip->slot);
    state->available = true;
    forget_snapshot(chip);
    return displaces;
}
