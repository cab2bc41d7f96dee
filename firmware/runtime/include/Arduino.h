// The Arduino API of the UIAPduino's core, for the virtual board.
#pragma once

#include <avr/pgmspace.h>
#include <binary.h>
#include <ch32v00x.h>
#include <ctype.h>
#include <math.h>
#include <pins_arduino.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uiapusb.h>

#define Arduino_h
#define F_CPU 48000000L

typedef uint8_t byte;
typedef bool boolean;
typedef unsigned int word;

#define PI M_PI
#define HALF_PI (PI / 2)
#define TWO_PI (PI * 2)
#define DEG_TO_RAD (PI / 180)
#define RAD_TO_DEG (180 / PI)
#define EULER M_E

#define constrain(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))
#define sq(value) ((value) * (value))
#define radians(angle) ((angle) * DEG_TO_RAD)
#define degrees(angle) ((angle) * RAD_TO_DEG)

#define bit(n) (1UL << (n))
#define _BV(n) (1 << (n))
#define bitRead(bits, n) ((bits) >> (n) & 1)
#define bitSet(bits, n) ((bits) |= 1UL << (n))
#define bitClear(bits, n) ((bits) &= ~(1UL << (n)))
#define bitToggle(bits, n) ((bits) ^= 1UL << (n))
#define bitWrite(bits, n, on) ((on) ? bitSet(bits, n) : bitClear(bits, n))
#define lowByte(bits) ((uint8_t)(bits))
#define highByte(bits) ((uint8_t)((bits) >> 8))

__BEGIN_DECLS

__attribute__((used)) void setup(void);
__attribute__((used)) void loop(void);
void yield(void);

extern const uint32_t SystemCoreClock;
uint32_t millis(void);
uint32_t micros(void);
void __hil_wait_ms(uint32_t ms);
void __hil_wait_us(uint32_t us);
int __hil_vsnprintf(char* buffer, size_t size, const char* pattern, va_list values);

__END_DECLS

__attribute__((always_inline)) static inline void delay(uint32_t ms) {
    __hil_wait_ms(ms);
    __HIL_STAY_IN_CALLER();
}

__attribute__((always_inline)) static inline void delayMicroseconds(uint32_t us) {
    __hil_wait_us(us);
    __HIL_STAY_IN_CALLER();
}

#ifdef __cplusplus

#include <HardwareSerial.h>
#include <WString.h>

#include <algorithm>
#include <new>

using std::max;
using std::min;

long random(long end);
long random(long first, long end);
void randomSeed(uint32_t seed);
long map(long value, long fromLow, long fromHigh, long toLow, long toHigh);

inline uint16_t makeWord(uint16_t bits) { return bits; }
inline uint16_t makeWord(uint8_t high, uint8_t low) { return high << 8 | low; }
#define word(...) makeWord(__VA_ARGS__)

#else

#define min(a, b) ((b) < (a) ? (b) : (a))
#define max(a, b) ((a) < (b) ? (b) : (a))

#endif
