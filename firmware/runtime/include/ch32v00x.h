// The registers that the virtual board models: the cycle counter and the ports.
#pragma once

#include <stdint.h>

typedef struct {
    volatile uint32_t CTLR, SR, CNT, RESERVED0, CMP;
} SysTick_Type;

typedef struct {
    volatile uint32_t CFGLR, CFGHR, INDR, OUTDR, BSHR, BCR, LCKR;
} GPIO_TypeDef;

#define SysTick ((SysTick_Type*)0xE000F000)
#define GPIOA ((GPIO_TypeDef*)0x40010800)
#define GPIOC ((GPIO_TypeDef*)0x40011000)
#define GPIOD ((GPIO_TypeDef*)0x40011400)
