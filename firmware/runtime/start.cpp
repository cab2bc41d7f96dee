// From reset to loop().
#include <Arduino.h>

#include "registers.h"

asm(R"(
    .pushsection .core.start, "ax", @progbits
    .globl _start
    .type _start, @function
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    li sp, 0x20000800
    j __hil_boot
    .size _start, . - _start
    .popsection

    .pushsection .core.mark, "a", @progbits
    .ascii "uiap-hil virtual"
    .popsection
)");

extern "C" {

extern uint32_t __hil_core_ram[], __hil_data[], __hil_data_end[], __hil_data_in_flash[], _end[];
extern void (*__hil_constructors[])(), (*__hil_constructors_end[])();

int __hil_main() asm("main");

__attribute__((used, noreturn)) void __hil_boot() {
    MAILBOX(MAILBOX_STACK_FLOOR) = reinterpret_cast<uintptr_t>(_end);
    for (uint32_t* word = __hil_core_ram; word != _end; word++) *word = 0;
    const uint32_t* initial = __hil_data_in_flash;
    for (uint32_t* word = __hil_data; word != __hil_data_end; word++) *word = *initial++;
    for (auto construct = __hil_constructors; construct != __hil_constructors_end; construct++) {
        (*construct)();
    }
    __hil_main();
    hang();
}

int __hil_main() {
    setup();
    for (;;) loop();
}

REPLACEABLE void yield() {}

// A sketch never exits, so no destructor of a global ever runs.
REPLACEABLE int atexit(void (*)()) { return 0; }

REPLACEABLE void __cxa_pure_virtual() { hang(); }

}  // extern "C"
