// Any class that parses is verified or refused. Code that is accepted is walked without checks, as the VM
// does.
#include "classfile/verifier.h"

#include "class_input.h"
#include "classfile/bytecode.h"
#include "classfile/null_analysis.h"
#include "target.h"

enum { FIRST_VERSION_WITH_MAPS = 50, DESCRIBED_INSTRUCTIONS = 8 };

// Most answers let verification go on, and a name always gets the same one.
static Answer is_assignable(UNUSED void *context, const Name *from, const Name *to)
{
    unsigned choice = (from->hash + to->hash) % 64;
    return choice == 0 ? ANSWER_FAILED : choice == 1 ? ANSWER_NO : ANSWER_YES;
}

static Answer is_foreign_protected(UNUSED void *context, UNUSED const Name *owner, const Name *name,
                                   UNUSED const Name *descriptor)
{
    return name->hash % 16 == 0 ? ANSWER_YES : ANSWER_NO;
}

static void walk(const ClassFile *file, const MethodInfo *method)
{
    uint32_t bci = 0;
    for (uint32_t described = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
        method_info_line(file, method, bci);
        if (described < DESCRIBED_INSTRUCTIONS) { // Each costs a pass over the method.
            AUTO_FREE char *message = null_analysis_describe(file, method, bci);
            described += message != NULL;
        }
    }
    CHECK(bci == method->code_length);
}

static void consume(Bytes input)
{
    Arena arena = {0};
    const ClassFile *file = parse_input(&arena, input);
    if (file && file->major_version >= FIRST_VERSION_WITH_MAPS) {
        ClassError error;
        VerifierQuestions questions = {.is_assignable = is_assignable,
                                       .is_foreign_protected = is_foreign_protected};
        if (classfile_verify(file, &questions, &error)) {
            for (uint32_t i = 0; i < file->method_count; i++)
                walk(file, &file->methods[i]);
        } else {
            free(error.message);
        }
    }
    arena_free(&arena);
}
