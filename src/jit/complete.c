// The last compilations of a run that makes a package. They know all that the run has done, and so become the
// best versions of their methods. The earlier ones serve until these can be bound.

#include "base/scoped_lock.h"
#include "interpreter/interpreter.h"
#include "jit/jit.h"
#include "jit/queue.h"
#include "jit/record.h"
#include "runtime/loader.h"
#include "runtime/thread.h"

// Binding a unit costs more than interpreting fewer calls.
#define FEWEST_CALLS 4

typedef struct Job {
    Method *method;
    uint32_t entry_bci;
    Effort effort;
} Job;

typedef VECTOR(Job) Jobs;

// Code that has trapped lacks a path that the program takes. Code that is hot may have seen its last call
// before it could be profiled.
static void consider(Jobs *jobs, const Code *code)
{
    bool is_hot = code->effort == EFFORT_QUICK && code->heat == UINT8_MAX;
    if (code->trap_count || is_hot)
        VECTOR_PUSH(NULL, *jobs, (Job){code->method, code->entry_bci, is_hot ? EFFORT_FULL : code->effort});
}

// A method without code has not lived to see its second tick.
static bool was_called_enough(const Method *method)
{
    return method->kind == METHOD_BYTECODE && method->cells && interpreter_ticks(method) &&
           TICK_CALLS - method->calls_left >= FEWEST_CALLS;
}

static void plan_class(Jobs *jobs, Class *class)
{
    SCOPED_LOCK(&jit_lock);
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        const MethodRecord *record = method->jit;
        if (record && record->code)
            consider(jobs, record->code);
        else if (was_called_enough(method))
            VECTOR_PUSH(NULL, *jobs, (Job){method, BCI_METHOD_ENTRY, EFFORT_QUICK});
        for (const Code *loop = record ? record->loops : NULL; loop; loop = loop->next)
            consider(jobs, loop);
    }
}

void jit_complete_code(Thread *thread)
{
    thread_leave_safe(thread);
    {
        HANDLE_SCOPE(thread);
        ClassList classes = classes_pin_all(thread);
        Jobs jobs = {0};
        VECTOR_EACH (class, classes)
            plan_class(&jobs, *class);
        VECTOR_EACH (job, jobs)
            queue_compile(thread, job->method, job->entry_bci, job->effort);
        free(jobs.items);
        free(classes.items);
    }
    thread_enter_safe(thread);
}
