// Holding a mutex until the end of a block.
#pragma once

#include "base/base.h"

#include <pthread.h>

static inline pthread_mutex_t *scoped_lock_begin(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void scoped_lock_end(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

#define SCOPED_LOCK(mutex) \
    UNUSED __attribute__((cleanup(scoped_lock_end))) pthread_mutex_t *scoped_lock_ = scoped_lock_begin(mutex)
