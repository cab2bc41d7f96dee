// The virtual board's stand-in for the software USB stack: 32-bit registers at an address that
// the real chip leaves unmapped. The runtime and the chip model both compile against this file.
//
// Wait by spinning on MAILBOX_STATUS or MAILBOX_MILLIS with no counter in the loop. The chip
// model sees that nothing changes from one turn to the next, and jumps to the next event.
#pragma once

#define MAILBOX_BASE 0x50000000u

enum {
    MAILBOX_STATUS = 0x00,       // read: the bits below
    MAILBOX_ATTACH = 0x04,       // write: start USB; until then no report passes either way
    MAILBOX_TAKE = 0x08,         // write: move the waiting report to MAILBOX_RECEIVED
    MAILBOX_SEND = 0x0C,         // write: put MAILBOX_TO_SEND in the send slot, over any other
    MAILBOX_ALARM = 0x10,        // write: hold MAILBOX_WAITING for this many microseconds
    MAILBOX_MILLIS = 0x14,       // read
    MAILBOX_MICROS = 0x18,       // read
    MAILBOX_STACK_FLOOR = 0x1C,  // write: the end of the variables and the heap
    MAILBOX_PRINTF = 0x20,       // write: one character to the debug wire
    MAILBOX_SERIAL = 0x24,       // write: one character to the UART
    MAILBOX_UNMODELLED = 0x28,   // write: the address of the name of a feature that we lack
    MAILBOX_RECEIVED = 0x40,     // read: 32 bytes, at any width
    MAILBOX_TO_SEND = 0x60,      // write: 8 bytes, at any width
    MAILBOX_END = 0x68,
};

enum {
    MAILBOX_AVAILABLE = 1,  // a report from the host is waiting
    MAILBOX_BUSY = 2,       // the host has not yet collected the send slot
    MAILBOX_WAITING = 4,    // the alarm has not run out
};
