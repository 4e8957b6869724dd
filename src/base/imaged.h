// The variables that the boot image holds, beside the low memory that they lead to (cache/boot_image.c).
#pragma once

#include "base/base.h"

// When the image is made, such a variable may point only into low memory.
#define IMAGED __attribute__((section("imaged")))

// The linker's names for the ends of the section.
extern uint8_t imaged_start[] __asm__("__start_imaged") __attribute__((visibility("hidden")));
extern uint8_t imaged_end[] __asm__("__stop_imaged") __attribute__((visibility("hidden")));
