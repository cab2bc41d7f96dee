// The interpreter. Each handler jumps straight to the next, which the host's branch predictor
// follows far better than one shared switch.
#include "chip.h"

enum { RA = 1, MEPC_SLOT = 3, FLASH_DATA_WAIT = 2 };

static bool in_flash(uint32_t address) { return (address & ~FLASH_BASE) < FLASH_SIZE; }

// The instruction at `pc`. One that runs off the end of its memory is illegal.
static bool fetch(const State *state, uint32_t pc, Op *op) {
    const uint8_t *memory = state->flash;
    uint32_t offset = pc & ~FLASH_BASE, size = FLASH_SIZE;
    if (pc - RAM_BASE < RAM_SIZE) memory = state->ram, offset = pc - RAM_BASE, size = RAM_SIZE;
    if (pc - BOOT_BASE < BOOT_SIZE) memory = state->boot, offset = pc - BOOT_BASE, size = BOOT_SIZE;
    if (offset >= size || pc % 2) return false;
    uint32_t bits = read_bytes(memory + offset, 2);
    if (bits % 4 == 3) bits = offset + 4 <= size ? read_bytes(memory + offset, 4) : 0;
    *op = decode(bits, memory == state->ram);
    return true;
}

// Interrupts are not modelled, so the control registers only keep what is written to them.
static bool swap_csr(Chip *chip, const Op *op) {
    static const uint16_t numbers[CSRS] = {0x300, 0x305, 0x340, 0x341, 0x342, 0x343, 0x800, 0x804};
    uint32_t operand = chip->state.x[op->rs1] | op->imm >> 12;
    for (int slot = 0; slot < CSRS; slot++) {
        if (numbers[slot] != (op->imm & 0xFFF)) continue;
        uint32_t old = chip->csr[slot];
        chip->csr[slot] = op->rs2 == 1 ? operand : op->rs2 == 2 ? old | operand : old & ~operand;
        chip->state.x[op->rd] = old;
        forget_snapshot(chip);
        return true;
    }
    return false;
}

// Runs to the first instruction boundary at or after `until`. Returns early after a fault, and
// after a peripheral access, which may have brought the next event closer.
void execute(Chip *chip, uint64_t until) {
#define AS_LABEL(name) &&name,
    static const void *const handlers[] = {OPERATIONS(AS_LABEL)};
    State *const state = &chip->state;
    uint32_t *const x = state->x;
    uint64_t cycles = state->cycles, limit = until;
    // Flash is decoded once. Other code can change, so it is decoded each time, into `single`.
    Op single[3] = {{0}, {.operation = OP_FETCH}, {.operation = OP_FETCH}};
    Op *table = single, *op = single;
    uint32_t base = state->pc, target = state->pc, address, value;

#define PC (base + 2 * (uint32_t)(op - table))
#define DISPATCH() do { if (cycles >= limit) goto pause; goto *handlers[op->operation]; } while (0)
#define NEXT() do { cycles += op->cycles; op += op->halfwords; DISPATCH(); } while (0)
#define FAULT(stop, at) do { fail(chip, stop, at); goto leave; } while (0)
#define A x[op->rs1]
#define B x[op->rs2]
#define SIGNED(value) ((int32_t)(value))
#define COMPUTE(result) x[op->rd] = (result); NEXT()
#define BRANCH(condition)                                              \
    if (!(condition)) NEXT();                                          \
    cycles += op->cycles_if_taken;                                     \
    target = PC + op->imm;                                             \
    if (table == single || target - base >= FLASH_SIZE) goto go_to_target; \
    op += SIGNED(op->imm) >> 1;                                        \
    DISPATCH()
#define ON_BUS(access)                      \
    state->cycles = cycles, state->pc = PC; \
    if (!(access)) goto leave;              \
    cycles = state->cycles, limit = until = 0
#define LOAD(type)                                                                \
    address = A + op->imm;                                                        \
    if (address % sizeof(type)) FAULT(STOP_MISALIGNED, address);                  \
    if (address - RAM_BASE < RAM_SIZE) {                                          \
        COMPUTE((type)read_bytes(state->ram + (address - RAM_BASE), sizeof(type))); \
    }                                                                             \
    if (in_flash(address)) {                                                      \
        cycles += FLASH_DATA_WAIT;                                                \
        COMPUTE((type)read_bytes(state->flash + address % FLASH_SIZE, sizeof(type))); \
    }                                                                             \
    ON_BUS(bus_read(chip, address, sizeof(type), &value));                        \
    COMPUTE((type)value)
#define STORE(size)                                              \
    address = A + op->imm;                                       \
    if (address % size) FAULT(STOP_MISALIGNED, address);         \
    if (address - RAM_BASE < RAM_SIZE) {                         \
        write_bytes(state->ram + (address - RAM_BASE), size, B); \
        NEXT();                                                  \
    }                                                            \
    ON_BUS(bus_write(chip, address, size, B));                   \
    NEXT()

go_to_target:
    // Address 0 is the reset vector, but a running sketch gets there by a null pointer.
    if (target == 0 && state->stack_floor) FAULT(STOP_BAD_JUMP, target);
    if (in_flash(target) && target % 2 == 0) {
        base = target & FLASH_BASE, table = chip->ops, op = table + target % FLASH_SIZE / 2;
    } else {
        if (!fetch(state, target, single)) FAULT(STOP_BAD_JUMP, target);
        base = target, op = table = single;
    }
    DISPATCH();

pause:
    if (state->stack_floor) {
        if (x[SP] < state->lowest_sp) state->lowest_sp = x[SP];
        if (x[SP] < state->stack_floor) FAULT(STOP_STACK_OVERFLOW, x[SP]);
    }
    limit = until;
    if (cycles < limit) goto *handlers[op->operation];
leave:
    state->cycles = cycles, state->pc = PC;
    return;

DECODE:
    if (!fetch(state, PC, op)) FAULT(STOP_BAD_JUMP, PC);
    goto *handlers[op->operation];
FETCH: target = PC; goto go_to_target;
// Pausing after these checks the stack at no cost to any other instruction.
MOVES_SP: limit = 0; goto *handlers[op->wrapped];
CSR: if (swap_csr(chip, op)) NEXT();
ILLEGAL: FAULT(STOP_ILLEGAL_INSTRUCTION, PC);
TRAP: FAULT(STOP_BREAKPOINT, PC);
NOP: NEXT();
MRET: target = chip->csr[MEPC_SLOT] & ~1u; goto jump;
JAL: target = PC + op->imm; goto jump;
JALR:
    target = (A + op->imm) & ~1u;
    if (state->depth && state->calls[state->depth - 1] == target) state->depth--;
jump:
    x[op->rd] = value = PC + 2 * op->halfwords;
    if (op->rd == RA && state->depth < MOST_CALLS) state->calls[state->depth++] = value;
    cycles += op->cycles_if_taken;
    goto go_to_target;

BEQ: BRANCH(A == B);
BNE: BRANCH(A != B);
BLT: BRANCH(SIGNED(A) < SIGNED(B));
BGE: BRANCH(SIGNED(A) >= SIGNED(B));
BLTU: BRANCH(A < B);
BGEU: BRANCH(A >= B);
LB: LOAD(int8_t);
LH: LOAD(int16_t);
LW: LOAD(uint32_t);
LBU: LOAD(uint8_t);
LHU: LOAD(uint16_t);
SB: STORE(1);
SH: STORE(2);
SW: STORE(4);
AUIPC: COMPUTE(PC + op->imm);
ADDI: COMPUTE(A + op->imm);
SLTI: COMPUTE(SIGNED(A) < SIGNED(op->imm));
SLTIU: COMPUTE(A < op->imm);
XORI: COMPUTE(A ^ op->imm);
ORI: COMPUTE(A | op->imm);
ANDI: COMPUTE(A & op->imm);
SLLI: COMPUTE(A << op->imm);
SRLI: COMPUTE(A >> op->imm);
SRAI: COMPUTE(SIGNED(A) >> op->imm);
ADD: COMPUTE(A + B);
SUB: COMPUTE(A - B);
SLL: COMPUTE(A << B % 32);
SLT: COMPUTE(SIGNED(A) < SIGNED(B));
SLTU: COMPUTE(A < B);
XOR: COMPUTE(A ^ B);
SRL: COMPUTE(A >> B % 32);
SRA: COMPUTE(SIGNED(A) >> B % 32);
OR: COMPUTE(A | B);
AND: COMPUTE(A & B);
}
