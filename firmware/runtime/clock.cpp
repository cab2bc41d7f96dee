#include <Arduino.h>

#include "registers.h"

extern "C" {

const uint32_t SystemCoreClock = F_CPU;

uint32_t millis() { return MAILBOX(MAILBOX_MILLIS); }

uint32_t micros() { return MAILBOX(MAILBOX_MICROS); }

void __hil_wait_us(uint32_t us) {
    MAILBOX(MAILBOX_ALARM) = us;
    while (MAILBOX(MAILBOX_STATUS) & MAILBOX_WAITING) {
    }
}

void __hil_wait_ms(uint32_t ms) { __hil_wait_us(ms < UINT32_MAX / 1000 ? ms * 1000 : UINT32_MAX); }

}  // extern "C"
