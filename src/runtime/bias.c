// At most one thread is favored. An object that it locks becomes biased, and from then on locking and
// unlocking only push and pop its lock stack. Any other thread that wants the object stops the world,
// and turns it into an ordinary lock, held or not as that stack says.
//
// The header does not name the thread. So all biased objects change hands, or lose their bias, in one
// step: only those on the lock stack need a visit. That step is taken when revoking costs more than a
// small share of the time, and each time the next favor has to wait twice as long.
#include "runtime/bias.h"

#include "base/os.h"

#define TIME_PER_REVOKING_TIME 100
#define CREDIT_NANOS 100000000 // Allows a burst of a millisecond.
#define FIRST_WAIT_NANOS 50000000
#define LAST_WAIT_NANOS 60000000000

static Thread *_Atomic favored;

// These change in a stopped world.
static int64_t paid_until, next_favor;
static int64_t wait_nanos = FIRST_WAIT_NANOS;

static void set_favor(Thread *thread, bool is_favored)
{
    thread->abi.lock_bias = is_favored ? STATUS_BIASED : NO_LOCK_BIAS;
    thread->abi.lock_taken = is_favored ? STATUS_BIASED : STATUS_LOCKED;
}

static void favor(Thread *thread)
{
    set_favor(thread, true);
    favored = thread;
}

void bias_give_up(Thread *thread, Ref object)
{
    ThreadAbi *abi = &thread->abi;
    if (lock_bits(object) != abi->lock_bias)
        return;
    uint32_t others = 0;
    for (uint32_t i = 0; i < abi->lock_count; i++)
        if (abi->locks[i] != object)
            abi->locks[others++] = abi->locks[i];
    for (uint32_t i = others; i < abi->lock_count; i++)
        abi->locks[i] = object;
    swap_lock_bits(object, STATUS_BIASED, others < abi->lock_count ? STATUS_LOCKED : STATUS_UNLOCKED);
}

void bias_give_up_held(Thread *thread)
{
    Ref held[LOCK_STACK_CAPACITY];
    memcpy(held, thread->abi.locks, sizeof held);
    for (uint32_t i = 0; i < thread->abi.lock_count; i++)
        bias_give_up(thread, held[i]);
}

static void end_favor(Thread *thread)
{
    bias_give_up_held(thread);
    set_favor(thread, false);
    favored = NULL;
}

void bias_begin_thread(Thread *thread)
{
    static atomic_flag has_begun = ATOMIC_FLAG_INIT;
    set_favor(thread, false);
    if (!atomic_flag_test_and_set(&has_begun))
        favor(thread);
}

void bias_end_thread(Thread *thread)
{
    if (favored == thread)
        end_favor(thread);
}

static void charge_revocation(int64_t began)
{
    int64_t now = os_monotonic_nanos();
    paid_until = MAX(paid_until, now) + MIN((now - began) * TIME_PER_REVOKING_TIME, CREDIT_NANOS / 8);
    if (paid_until <= now + CREDIT_NANOS)
        return;
    end_favor(favored);
    next_favor = paid_until + wait_nanos;
    wait_nanos = MIN(2 * wait_nanos, LAST_WAIT_NANOS);
}

// Nobody becomes favored while this thread runs, so without one a biased object is simply free.
Ref bias_revoke(Thread *thread, Ref object)
{
    if (lock_bits(object) != STATUS_BIASED || favored == thread)
        return object;
    if (!favored) {
        swap_lock_bits(object, STATUS_BIASED, STATUS_UNLOCKED);
        return object;
    }
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    int64_t began = os_monotonic_nanos();
    world_stop(thread);
    if (favored) {
        bias_give_up(favored, *handle);
        charge_revocation(began);
    }
    world_resume(thread);
    return *handle;
}

// A thread that has allocated nothing since the last collection has no claim.
void bias_reconsider(Thread *thread)
{
    if (favored && favored != thread && !favored->abi.buffer.end)
        end_favor(favored);
    if (!favored && os_monotonic_nanos() >= next_favor)
        favor(thread);
}
