#include "jit/failures.h"

#include "jit/record.h"
#include "runtime/loader.h"

// Few instructions of a method ever fail, so a list that only grows is enough, and needs no lock to read.
typedef struct Failure {
    const struct Failure *next;
    uint32_t bci;
    TrapReason reason;
} Failure;

bool failure_is_known(const Method *method, uint32_t bci, TrapReason reason)
{
    const MethodRecord *record = method->jit;
    for (const Failure *failure = record ? record->failed_guesses : NULL; failure; failure = failure->next)
        if (failure->bci == bci && failure->reason == reason)
            return true;
    return false;
}

void failure_remember(Method *method, uint32_t bci, TrapReason reason)
{
    if (failure_is_known(method, bci, reason))
        return;
    Failure *failure = space_allocate(method->holder->space, sizeof *failure);
    pthread_mutex_lock(&jit_lock);
    MethodRecord *record = method_record(method);
    *failure = (Failure){record->failed_guesses, bci, reason};
    record->failed_guesses = failure;
    pthread_mutex_unlock(&jit_lock);
}
