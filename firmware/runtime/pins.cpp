// Pins with nothing wired to them: each reads as it was last driven or pulled.
#include <Arduino.h>

#include "registers.h"

IN_CORE_RAM static uint32_t highPins;

REPLACEABLE void digitalWrite(uint32_t pin, uint32_t level) {
    if (pin < NUM_DIGITAL_PINS) bitWrite(highPins, pin, level);
}

REPLACEABLE int digitalRead(uint32_t pin) {
    return pin < NUM_DIGITAL_PINS && bitRead(highPins, pin);
}

REPLACEABLE void pinMode(uint32_t pin, uint32_t mode) {
    if (mode != OUTPUT) digitalWrite(pin, mode == INPUT_PULLUP);
}

REPLACEABLE uint32_t analogRead(uint32_t) { return 512; }
