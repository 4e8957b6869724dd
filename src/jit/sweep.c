// --stress=compile: at exit, every method of every loaded class is compiled at both efforts, so that the
// compiler's checkers see all of a program and not only what was hot.
//
// What a method names is resolved first, as its code would otherwise end at the first call.

#include "base/options.h"
#include "code/unit.h"
#include "jit/jit.h"
#include "jit/queue.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/resolve.h"
#include "runtime/thread.h"

static void resolve_instruction(Thread *thread, Method *method, uint32_t bci)
{
    const uint8_t *code = method->info->code;
    HANDLE_SCOPE(thread);
    switch (code[bci]) {
    case BC_GETSTATIC ... BC_PUTFIELD: resolve_field(thread, method, bci); break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: resolve_call(thread, method, bci, &(CallTarget){0}); break;
    case BC_NEW:
    case BC_ANEWARRAY:
    case BC_CHECKCAST:
    case BC_INSTANCEOF:
    case BC_MULTIANEWARRAY:
        resolve_class(thread, method_edition(method), bytecode_pool_index(code, bci));
        break;
    case BC_LDC:
    case BC_LDC_W: {
        ConstantTag tag = pool_tag(&method_file(method)->pool, bytecode_pool_index(code, bci));
        if (tag == CONSTANT_STRING || tag == CONSTANT_CLASS)
            resolve_constant(thread, method_edition(method), bytecode_pool_index(code, bci));
        break;
    }
    default: break;
    }
    exception_take(thread);
}

static void resolve_method(Thread *thread, Method *method)
{
    for (uint32_t bci = 0; bci < method->info->code_length; bci += bytecode_length(method->info->code, bci))
        resolve_instruction(thread, method, bci);
}

static void compile_at_both_efforts(Thread *thread, Method *method)
{
    for (Effort effort = 0; effort < EFFORT_COUNT; effort++)
        queue_compile(thread, method, BCI_METHOD_ENTRY, effort);
}

// Leaves out the classes that do not link.
static void visit_methods(Thread *thread, ClassList classes, void (*visit)(Thread *thread, Method *method))
{
    VECTOR_EACH (class, classes) {
        bool is_linked = (*class)->method_count && class_link(thread, *class);
        exception_take(thread);
        for (uint32_t i = 0; is_linked && i < (*class)->method_count; i++) {
            if ((*class)->methods[i].kind == METHOD_BYTECODE)
                visit(thread, &(*class)->methods[i]);
        }
    }
}

void jit_compile_everything(Thread *thread)
{
    thread_leave_safe(thread);
    {
        HANDLE_SCOPE(thread);
        ClassList classes = classes_pin_all(thread);
        visit_methods(thread, classes, resolve_method);
        options.batch = true;
        visit_methods(thread, classes, compile_at_both_efforts);
        free(classes.items);
    }
    thread_enter_safe(thread);
}
