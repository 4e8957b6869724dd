#include "runtime/null_message.h"

#include "classfile/null_analysis.h"
#include "runtime/edition.h"

char *null_message(const Method *method, uint32_t bci)
{
    if (method->kind != METHOD_BYTECODE || method_is_hidden(method))
        return NULL;
    return null_analysis_describe(method_file(method), method->info, bci);
}
