#include "jit/remarks.h"

#include "runtime/class.h"

RemarkListener *remark_listener;

static char *qualified_name(const Method *method)
{
    AUTO_FREE char *class = class_external_name(method->holder);
    return must_format("%s.%s", class, method->info->name->text);
}

static const char *cause_of(TrapReason reason)
{
    switch (reason) {
    case TRAP_EXCEPTION: return "the instruction threw";
    case TRAP_RARE_CASE: return "the instruction met a case that compiled code leaves to the interpreter";
    case TRAP_UNRESOLVED: return "the instruction had never run when the method was compiled";
    case TRAP_UNREACHED: return "this way had never been taken when the method was compiled";
    case TRAP_HANDLER: return "an exception needed a handler that had never run";
    case TRAP_TYPE_GUESS: return "an object was of a class that the profile had not seen";
    case TRAP_LOOP_GUESS: return "a check that was moved out of the loop failed";
    case TRAP_VALUE_GUESS: return "a value was not one that the profile had seen";
    case TRAP_INVALIDATED:
        return "the code assumed something that no longer holds, such as the lack of a subclass";
    case TRAP_OUTDATED: return "a long loop moves to better code";
    default: return "asked for by an option";
    }
}

void remark_deoptimization(const Code *code, uint32_t position, TrapReason reason)
{
#define X(name, text, ...) text,
    static const char *const reason_names[] = {TRAP_REASONS(X)};
#undef X
    const Method *method = code_method_at(code, position);
    AUTO_FREE char *name = qualified_name(method);
    AUTO_FREE char *root = qualified_name(code->method);
    SourceRemark remark = {.method = name,
                           .root = root,
                           .pass = "deopt",
                           .is_done = true,
                           .subject = reason_names[reason],
                           .reason = cause_of(reason)};
    source_remark_locate(&remark, method->holder->file, method->info, code->sites.positions[position].bci);
    remark_listener(&remark);
}
