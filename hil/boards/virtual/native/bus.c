// Everything on the bus but RAM and reads of flash.
#include "chip.h"
#include "mailbox.h"

#define SYSTICK_COUNT 0xE000F008u
#define GPIO_BASE 0x40010800u

enum { GPIO_PORTS = 4, GPIO_STRIDE = 0x400, GPIO_SIZE = 0x1C };
enum { GPIO_INPUT = 2, GPIO_OUTPUT, GPIO_SET_RESET, GPIO_RESET };

// Pins drive nothing, and read back what was written to them.
static uint32_t *gpio_port(Chip *chip, uint32_t address) {
    uint32_t offset = address - GPIO_BASE;
    if (offset / GPIO_STRIDE >= GPIO_PORTS || offset % GPIO_STRIDE >= GPIO_SIZE) return 0;
    return chip->gpio[offset / GPIO_STRIDE];
}

static bool on_the_real_chip(uint32_t address) {
    return (address >= 0x1FFFF780 && address < 0x1FFFF840) ||  // identity and option bytes
           (address >= 0x40000000 && address < 0x40023C00) ||  // peripherals
           (address >= 0xE000E000 && address < 0xE000F018);    // interrupts and SysTick
}

static bool elsewhere(Chip *chip, uint32_t address, uint32_t size, bool writing, uint32_t *value) {
    forget_snapshot(chip);
    if (chip->state.bus_hook && chip->state.bus_hook(address, size, writing, value)) return true;
    if (on_the_real_chip(address)) return fail(chip, STOP_UNMODELLED_ADDRESS, address);
    return fail(chip, writing ? STOP_BAD_WRITE : STOP_BAD_READ, address);
}

bool bus_read(Chip *chip, uint32_t address, uint32_t size, uint32_t *value) {
    if (address - MAILBOX_BASE < MAILBOX_END)
        return mailbox_read(chip, address - MAILBOX_BASE, size, value);
    uint32_t *port = gpio_port(chip, address), word = address % GPIO_STRIDE / 4;
    if (port) {
        *value = port[word == GPIO_INPUT ? GPIO_OUTPUT : word] >> address % 4 * 8;
    } else if (address - BOOT_BASE < BOOT_SIZE) {
        *value = read_bytes(chip->state.boot + (address - BOOT_BASE), size);
    } else if (address == SYSTICK_COUNT) {
        forget_snapshot(chip);
        *value = (uint32_t)chip->state.cycles;
    } else {
        return elsewhere(chip, address, size, false, value);
    }
    return true;
}

bool bus_write(Chip *chip, uint32_t address, uint32_t size, uint32_t value) {
    if (address - MAILBOX_BASE < MAILBOX_END)
        return mailbox_write(chip, address - MAILBOX_BASE, size, value);
    uint32_t *port = gpio_port(chip, address), word = address % GPIO_STRIDE / 4;
    if (!port) return elsewhere(chip, address, size, true, &value);

    if (word == GPIO_SET_RESET) {
        value = (port[GPIO_OUTPUT] & ~(value >> 16)) | (value & 0xFFFF), word = GPIO_OUTPUT;
    } else if (word == GPIO_RESET) {
        value = port[GPIO_OUTPUT] & ~value, word = GPIO_OUTPUT;
    }
    // A loop that keeps setting a pin to what it already is, is still idle.
    if (port[word] != value) forget_snapshot(chip);
    port[word] = value;
    return true;
}
