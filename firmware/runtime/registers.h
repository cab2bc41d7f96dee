#pragma once

#include <stdint.h>

#include "mailbox.h"

// A name of ours may be defined again by a sketch, as many of the official core's may.
#define REPLACEABLE __attribute__((weak))
// The state of what the official core would hold in RAM lives inside the reserve for it.
#define IN_CORE_RAM __attribute__((section(".bss.core")))

#define MAILBOX(offset) (*reinterpret_cast<volatile uint32_t*>(MAILBOX_BASE + (offset)))
#define MAILBOX_BYTES(offset) (reinterpret_cast<volatile uint8_t*>(MAILBOX_BASE + (offset)))

// On the clock, which the chip model can skip over, and which does not look like listening.
__attribute__((always_inline, noreturn)) inline void hang() {
    for (;;) (void)+MAILBOX(MAILBOX_MILLIS);
}
