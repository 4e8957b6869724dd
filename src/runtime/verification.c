// Decides which classes are verified and how, and answers the verifier's questions by loading classes.
#include "runtime/verification.h"

#include "base/options.h"
#include "classfile/verifier.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"

typedef struct Verification {
    Thread *thread;
    Class *class;
} Verification;

Class *verification_find_class(Thread *thread, Class *from, const Name *name)
{
    // No loader knows a hidden class, yet its code names it.
    return name == from->file->name ? from : loader_resolve(thread, from->loader, name);
}

// Loads `to` first, and `from` only if it must: programs rely on some named classes never loading.
static Answer is_assignable(void *context, const Name *from, const Name *to)
{
    Verification *verification = context;
    Class *target = verification_find_class(verification->thread, verification->class, to);
    if (!target)
        return ANSWER_FAILED;
    if (from->text[0] == '[')
        return target == known_classes[CLASS_Cloneable] || target == known_classes[CLASS_Serializable];
    if (class_is_interface(target))
        return ANSWER_YES;
    Class *source = verification_find_class(verification->thread, verification->class, from);
    return source ? class_is_subtype(source, target) : ANSWER_FAILED;
}

// The holder of the member that a reference through `class` finds, if that member is protected.
static const Class *protected_member_holder(const Class *class, const Name *name, const Name *descriptor)
{
    if (descriptor->text[0] == '(') {
        const Method *method = class_lookup_method(class, name, descriptor);
        return method && method_is(method, ACC_PROTECTED) ? method->holder : NULL;
    }
    const Field *field = class_lookup_field(class, name, descriptor);
    return field && field_is(field, ACC_PROTECTED) ? field->holder : NULL;
}

// Superclasses are matched by name, as JVMS 4.10.1.8 has it, so this loads nothing.
static Answer is_foreign_protected(void *context, const Name *owner, const Name *name, const Name *descriptor)
{
    const Class *class = ((Verification *)context)->class;
    for (const Class *super = class->super; super; super = super->super) {
        const Class *holder = super->name == owner ? protected_member_holder(super, name, descriptor) : NULL;
        if (holder && holder->package != class->package)
            return ANSWER_YES;
    }
    return ANSWER_NO;
}

static bool needs_verification(const Class *class)
{
    if (!class->file || class->is_accessor || options.verify == VERIFY_NONE)
        return false;
    return options.verify == VERIFY_ALL || !class->loader->is_privileged;
}

bool class_verify(Thread *thread, Class *class)
{
    if (!needs_verification(class))
        return true;
    unsigned version = class->file->major_version;
    if (version < VERSION_JAVA_6)
        return hooks.verify_old_class(thread, class);

    VerifierQuestions questions = {&(Verification){thread, class}, is_assignable, is_foreign_protected};
    ClassError error;
    bool verified = classfile_verify(class->file, &questions, &error);
    if (!error.class_name)
        return verified;

    // In version 50 alone the stack maps are optional (JVMS 4.10). If inference rejects the class
    // too, it is the first error that HotSpot reports.
    if (version == VERSION_JAVA_6) {
        verified = hooks.verify_old_class(thread, class);
        if (verified || !object_is(thread->abi.exception, CLASS_VerifyError)) {
            free(error.message);
            return verified;
        }
    }
    throw_class_error(thread, &error);
    return false;
}
