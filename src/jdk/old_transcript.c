#include "jdk/old_transcript.h"

#include "runtime/hooks.h"
#include "runtime/verification.h"

static Digest add_loader(Digest digest, OldTranscript *transcript, const Class *class)
{
    uint32_t number = 0;
    while (number < transcript->loaders.count && transcript->loaders.items[number] != class->loader)
        number++;
    if (number == transcript->loaders.count)
        VECTOR_PUSH(NULL, transcript->loaders, class->loader);
    return digest_add_number(digest, number);
}

// An identity covers the files of all supertypes.
static Digest describe(OldTranscript *transcript, const Class *class)
{
    Digest digest = class->identity;
    class = class_innermost_element(class);
    for (const Class *super = class; super; super = super->super)
        digest = add_loader(digest, transcript, super);
    for (uint32_t i = 0; i < class->secondary_count; i++)
        digest = add_loader(digest, transcript, low_address(class->secondaries[i]));
    return digest;
}

static Digest key_of(const Class *class)
{
    return digest_add_text(digest_add_text(class->identity, "libverify"), class->file->name->text);
}

// The class itself is the first entry.
OldTranscript old_transcript_begin(Class *class)
{
    OldTranscript transcript = {.class = class};
    old_transcript_add(&transcript, verification_own_name(class), class);
    return transcript;
}

void old_transcript_add(OldTranscript *transcript, const Name *name, const Class *found)
{
    if (!hooks.cache_add)
        return;
    Digest digest = describe(transcript, found);
    bytes_append(&transcript->bytes, name->text, name->length + 1);
    bytes_append(&transcript->bytes, &digest, sizeof digest);
}

void old_transcript_end(OldTranscript *transcript, bool is_accepted)
{
    if (is_accepted && hooks.cache_add)
        hooks.cache_add(key_of(transcript->class), (Bytes){transcript->bytes.items, transcript->bytes.count});
    free(transcript->bytes.items);
    free(transcript->loaders.items);
}

bool old_transcript_replay(Thread *thread, Class *class)
{
    AUTO_BYTES record = {0};
    Bytes saved = {0};
    if (hooks.cache_find && hooks.cache_find(key_of(class), &record))
        saved = (Bytes){record.items, record.count};
    OldTranscript now = {.class = class};
    bool is_same = saved.data != NULL;
    for (uint32_t at = 0; is_same && at < saved.length; at += sizeof(Digest)) {
        const Name *name = name_of((const char *)saved.data + at);
        at += name->length + 1;
        const Class *found = verification_find_class(thread, class, name);
        Digest digest = found ? describe(&now, found) : (Digest){0};
        is_same = found && memcmp(&digest, saved.data + at, sizeof digest) == 0;
    }
    old_transcript_end(&now, false);
    return is_same;
}
