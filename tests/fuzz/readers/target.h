// What the libFuzzer targets share. Each defines `consume`, which aborts if an input shows a fault.
#pragma once

#include "base/base.h"

#include <signal.h>
#include <sys/time.h>

// libFuzzer's own limit is on the clock, which says little on a busy machine.
enum { HANG_CPU_SECONDS = 5 };

static void consume(Bytes input);

static void report_hang(UNUSED int signal)
{
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    signal(SIGPROF, report_hang);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_CPU_SECONDS}, NULL);
    consume((Bytes){data, (uint32_t)size});
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    return 0;
}
