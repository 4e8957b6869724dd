// Decides which classes are verified and how, and answers the verifier's questions by loading classes.
//
// The verdict follows from the file and the answers. So the cache keeps the questions and answers of a class
// that has passed, and a later run only asks them again: the same classes load, in the same order.
#include "runtime/verification.h"

#include "base/options.h"
#include "classfile/verifier.h"
#include "runtime/exception.h"
#include "runtime/hooks.h"
#include "runtime/loader.h"

typedef struct Verification {
    Thread *thread;
    Class *class;
    const ClassFile *file;
    ByteVector transcript; // For each question: its kind, its answer, and its names, each ending in a zero.
} Verification;

typedef enum { ASKED_ASSIGNABLE, ASKED_PROTECTED } Asked;

static _Atomic uint32_t verified_count, replayed_count;

// That of a hidden class is one that no class can have, and is the same in every run.
const Name *verification_own_name(const Class *class)
{
    return class->is_hidden ? NAME("<this hidden class.>") : class->file->name;
}

Class *verification_find_class(Thread *thread, Class *from, const Name *name)
{
    return name == verification_own_name(from) ? from : loader_resolve(thread, from->loader, name);
}

// Loads `to` first, and `from` only if it must: programs rely on some named classes never loading.
static Answer is_assignable(const Verification *verification, const Name *from, const Name *to)
{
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
static Answer is_foreign_protected(const Class *class, const Name *owner, const Name *name,
                                   const Name *descriptor)
{
    for (const Class *super = class->super; super; super = super->super) {
        const Class *holder = super->name == owner ? protected_member_holder(super, name, descriptor) : NULL;
        if (holder && holder->package != class->package)
            return ANSWER_YES;
    }
    return ANSWER_NO;
}

// ---- Transcripts ----

static int name_count(Asked asked)
{
    return asked == ASKED_ASSIGNABLE ? 2 : 3;
}

static Answer answer_to(const Verification *verification, Asked asked, const Name *const *names)
{
    return asked == ASKED_ASSIGNABLE
               ? is_assignable(verification, names[0], names[1])
               : is_foreign_protected(verification->class, names[0], names[1], names[2]);
}

static Answer answer_and_note(Verification *verification, Asked asked, const Name *const *names)
{
    Answer answer = answer_to(verification, asked, names);
    if (hooks.cache_add) {
        bytes_append(&verification->transcript, (uint8_t[]){asked, answer}, 2);
        for (int i = 0; i < name_count(asked); i++)
            bytes_append(&verification->transcript, names[i]->text, names[i]->length + 1);
    }
    return answer;
}

static Answer ask_assignable(void *context, const Name *from, const Name *to)
{
    return answer_and_note(context, ASKED_ASSIGNABLE, (const Name *[]){from, to});
}

static Answer ask_protected(void *context, const Name *owner, const Name *name, const Name *descriptor)
{
    return answer_and_note(context, ASKED_PROTECTED, (const Name *[]){owner, name, descriptor});
}

// An identity may leave out part of the class's own name, which matters here.
static Digest transcript_key(const Verification *verification)
{
    const Class *class = verification->class;
    Digest key = digest_add_text(class->identity, class->file->name->text);
    return verification->file == class->file
               ? key
               : digest_add(key, verification->file->bytes.data, verification->file->bytes.length);
}

// Whether there is a transcript, and every answer is still the same. One that fails has thrown.
static bool replay(const Verification *verification)
{
    AUTO_BYTES transcript = {0};
    if (!hooks.cache_find || !hooks.cache_find(transcript_key(verification), &transcript))
        return false;
    for (const uint8_t *at = transcript.items; at < transcript.items + transcript.count;) {
        Asked asked = *at++;
        Answer before = *at++;
        const Name *names[3] = {0};
        for (int i = 0; i < name_count(asked); i++) {
            names[i] = name_of((const char *)at);
            at += names[i]->length + 1;
        }
        if (answer_to(verification, asked, names) != before)
            return false;
    }
    replayed_count++;
    return true;
}

static bool verify_by_stack_maps(Thread *thread, const Edition *edition, ClassError *error)
{
    Verification verification = {.thread = thread, .class = edition->class, .file = edition->file};
    if (replay(&verification) || thread_has_exception(thread))
        return !thread_has_exception(thread);
    verified_count++;
    bool verified = classfile_verify(edition->file,
                                     &(VerifierQuestions){&verification, ask_assignable, ask_protected,
                                                          verification_own_name(edition->class)},
                                     error);
    if (verified && hooks.cache_add)
        hooks.cache_add(transcript_key(&verification),
                        (Bytes){verification.transcript.items, verification.transcript.count});
    free(verification.transcript.items);
    return verified;
}

void verification_print_stats(FILE *out)
{
    fprintf(out, "  verification: reused for %u classes, done for %u\n", replayed_count, verified_count);
}

// ---- Which classes, and by which verifier ----

// What agents make of the JDK's classes is verified as far as HotSpot does.
static bool needs_verification(const Edition *edition)
{
    const Class *class = edition->class;
    if (!edition->file || class->is_accessor || options.verify == VERIFY_NONE)
        return false;
    if (options.verify == VERIFY_ALL || !class->loader->is_privileged)
        return true;
    return class->revisions &&
           (class->loader != loader_boot() || (edition != &class->edition && jdk_release >= 25));
}

bool class_verify(Thread *thread, const Edition *edition)
{
    if (!needs_verification(edition))
        return true;
    unsigned version = edition->file->major_version;
    if (version < VERSION_JAVA_6)
        return hooks.verify_old_class(thread, edition);

    ClassError error = {0};
    bool verified = verify_by_stack_maps(thread, edition, &error);
    if (!error.class_name)
        return verified;

    // In version 50 alone the stack maps are optional (JVMS 4.10). If inference rejects the class
    // too, it is the first error that HotSpot reports.
    if (version == VERSION_JAVA_6) {
        verified = hooks.verify_old_class(thread, edition);
        if (verified || !object_is(thread->abi.exception, CLASS_VerifyError)) {
            free(error.message);
            return verified;
        }
    }
    throw_class_error(thread, &error);
    return false;
}
