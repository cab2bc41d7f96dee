// The UIAPduino's pins. Nothing is wired to those of the virtual board.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define LOW 0
#define HIGH 1
#define CHANGE 2
#define FALLING 3
#define RISING 4

#define INPUT 0
#define OUTPUT 1
#define INPUT_PULLUP 2
#define INPUT_PULLDOWN 3
#define INPUT_ANALOG 4
#define OUTPUT_OD 5

#define NUM_DIGITAL_PINS 18
#define NUM_ANALOG_INPUTS 8
#define LED_BUILTIN 2

enum { PA1, PA2, PC0, PC1, PC2, PC3, PC4, PC5, PC6, PC7, PD0, PD1, PD2, PD3, PD4, PD5, PD6, PD7 };
enum { A0 = PA2, A1 = PA1, A2 = PC4, A3 = PD2, A4 = PD3, A5 = PD5, A6 = PD6, A7 = PD4 };
enum BitOrder { LSBFIRST, MSBFIRST };

__BEGIN_DECLS

void pinMode(uint32_t pin, uint32_t mode);
void digitalWrite(uint32_t pin, uint32_t level);
int digitalRead(uint32_t pin);
uint32_t analogRead(uint32_t pin);

__END_DECLS

#define digitalPinToInterrupt(pin) (pin)

static inline void digitalToggle(uint32_t pin) { digitalWrite(pin, !digitalRead(pin)); }
static inline void analogWrite(uint32_t pin, uint32_t duty) {}
static inline void analogReadResolution(int bits) {}
static inline void analogWriteResolution(int bits) {}
static inline void shiftOut(uint32_t data, uint32_t clock, uint32_t order, uint32_t value) {}
static inline void interrupts(void) {}
static inline void noInterrupts(void) {}

#ifdef __cplusplus
inline void tone(uint8_t pin, unsigned hertz, unsigned long ms = 0) {}
inline void noTone(uint8_t pin) {}
#endif
