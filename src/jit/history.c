// What earlier runs saw is read where it lies in the cache, and added to the live profile at each question.
// It fades: its counts are halved, and a failed guess loses a life, each time that it is written again.

#include "jit/history.h"

#include "classfile/bytecode.h"
#include "jit/failures.h"
#include "jit/record.h"
#include "runtime/identity.h"

#define FAILURE_LIVES 4

typedef enum { NOTE_BRANCH, NOTE_CASE, NOTE_CLASS, NOTE_OTHER_TYPES, NOTE_FAILURE } NoteKind;

typedef struct Note {
    uint16_t bci;
    uint16_t kind;
    uint16_t first;    // Times taken, twice; objects of the class; objects of other classes; lives.
    uint16_t second;   // Times not taken; the case's index; the class's ordinal; 0; the TrapReason.
    uint64_t identity; // Of the class.
} Note;

// A bit for each byte of code, set where an instruction was reached, and then the notes in order of bci.
struct History {
    uint32_t word_count;
    uint32_t note_count;
    uint64_t reached[];
};

typedef struct Notes {
    const Note *start, *end;
} Notes;

#define EACH_NOTE(note, notes) for (const Note *note = (notes).start; (note) < (notes).end; (note)++)

static const History *history_of(const Method *method)
{
    const MethodRecord *record = method->jit;
    return record ? record->history : NULL;
}

static Notes notes_at(const Method *method, uint32_t bci)
{
    const History *history = history_of(method);
    if (!history)
        return (Notes){0};
    const Note *first = (const Note *)(history->reached + history->word_count),
               *last = first + history->note_count;
    for (size_t count = history->note_count; count > 0;) {
        size_t half = count / 2;
        bool is_later = first[half].bci < bci;
        first += is_later ? half + 1 : 0;
        count = is_later ? count - half - 1 : half;
    }
    Notes notes = {first, first};
    while (notes.end < last && notes.end->bci == bci)
        notes.end++;
    return notes;
}

// ---- Questions ----

bool history_has_run(const Method *method)
{
    return method->cells || history_of(method);
}

bool history_is_warm(const Method *method)
{
    return profile_is_warm(method) || history_of(method) || (method->jit && method->jit->code);
}

static bool reached_earlier(const Method *method, uint32_t bci)
{
    const History *history = history_of(method);
    return history && (history->reached[bci / 64] >> bci % 64 & 1);
}

bool history_reached(const Method *method, uint32_t bci)
{
    return profile_reached(method, bci) || reached_earlier(method, bci);
}

static unsigned lives_of_failure(Notes notes, TrapReason reason)
{
    EACH_NOTE (note, notes)
        if (note->kind == NOTE_FAILURE && note->second == reason)
            return note->first;
    return 0;
}

bool history_failed(const Method *method, uint32_t bci, TrapReason reason)
{
    return failure_is_known(method, bci, reason) || lives_of_failure(notes_at(method, bci), reason);
}

static void add_count(uint16_t *count, unsigned more)
{
    *count = (uint16_t)MIN(*count + more, UINT16_MAX);
}

BranchProfile history_branch(const Method *method, uint32_t bci)
{
    BranchProfile profile = profile_branch(method, bci);
    Notes notes = notes_at(method, bci);
    EACH_NOTE (note, notes) {
        if (note->kind == NOTE_BRANCH) {
            add_count(&profile.taken, note->first);
            add_count(&profile.not_taken, note->second);
        }
    }
    return profile;
}

uint32_t history_case(const Method *method, uint32_t bci, uint32_t index)
{
    uint32_t count = profile_case(method, bci, index);
    Notes notes = notes_at(method, bci);
    EACH_NOTE (note, notes)
        count += note->kind == NOTE_CASE && note->second == index ? note->first : 0;
    return count;
}

// Where the objects of a class are counted, which may be NULL.
static uint16_t *count_of_class(SeenTypes *profile, const Class *class)
{
    for (int row = 0; class && row < TYPE_PROFILE_ROWS; row++)
        if (profile->classes[row] == low_pointer(class))
            return &profile->counts[row];
    for (int row = 0; class && row < TYPE_PROFILE_ROWS; row++) {
        if (!profile->classes[row]) {
            profile->classes[row] = low_pointer(class);
            return &profile->counts[row];
        }
    }
    return &profile->others;
}

SeenTypes history_types(const Method *method, uint32_t bci)
{
    SeenTypes profile = profile_types(method, bci);
    Notes notes = notes_at(method, bci);
    EACH_NOTE (note, notes) {
        if (note->kind == NOTE_CLASS) {
            const Class *class =
                identity_find((ClassKey){note->identity, note->second}, method->holder->loader);
            add_count(count_of_class(&profile, class), note->first);
        } else if (note->kind == NOTE_OTHER_TYPES) {
            add_count(&profile.others, note->first);
        }
    }
    return profile;
}

// ---- Writing ----

typedef struct Writer {
    const Method *method;
    ByteVector *out;
    uint32_t start;       // Of the History in `out`,
    uint32_t notes_start; // and of the notes on the current instruction.
    bool is_outline;
    bool has_news;
} Writer;

static History *written(const Writer *writer)
{
    return (History *)(writer->out->items + writer->start);
}

static bool is_same_subject(const Note *a, const Note *b)
{
    bool has_second_count = a->kind == NOTE_BRANCH;
    return a->kind == b->kind && a->identity == b->identity && (has_second_count || a->second == b->second);
}

static Note *find_written(const Writer *writer, const Note *like)
{
    Note *end = (Note *)(writer->out->items + writer->out->count);
    for (Note *note = (Note *)(writer->out->items + writer->notes_start); note < end; note++)
        if (is_same_subject(note, like))
            return note;
    return NULL;
}

static Note *write_note(Writer *writer, Note note)
{
    written(writer)->note_count++;
    return bytes_append(writer->out, &note, sizeof note);
}

static uint16_t halved(uint16_t count)
{
    return count - count / 2;
}

static void write_faded(Writer *writer, Note note)
{
    if (writer->is_outline && note.kind != NOTE_BRANCH)
        return;
    note.first = note.kind == NOTE_FAILURE ? note.first - 1 : halved(note.first);
    if (note.kind == NOTE_BRANCH)
        note.second = halved(note.second);
    if (note.first || note.kind != NOTE_FAILURE)
        write_note(writer, note);
}

static void write_counts(Writer *writer, Note live)
{
    bool has_second_count = live.kind == NOTE_BRANCH;
    if (!live.first && !(has_second_count && live.second))
        return;
    Note blank = {live.bci, live.kind, 0, has_second_count ? 0 : live.second, live.identity};
    Note *note = find_written(writer, &blank);
    note = note ? note : write_note(writer, blank);
    writer->has_news |= (live.first && !note->first) || (has_second_count && live.second && !note->second);
    add_count(&note->first, live.first);
    if (has_second_count)
        add_count(&note->second, live.second);
    if (writer->is_outline) {
        note->first = MIN(note->first, 1);
        note->second = MIN(note->second, 1);
    }
}

// An instruction that has seen many classes over the runs names only the first few.
static void write_types(Writer *writer, uint16_t bci, const SeenTypes *types)
{
    Note others = {bci, NOTE_OTHER_TYPES, types->others, 0, 0};
    for (int row = 0; row < TYPE_PROFILE_ROWS; row++) {
        const Class *class = low_address(types->classes[row]);
        if (!class)
            continue;
        Note note = {bci, NOTE_CLASS, types->counts[row], (uint16_t)class->ordinal, class->identity.low};
        bool has_room = writer->out->count - writer->notes_start < sizeof note * (TYPE_PROFILE_ROWS + 2);
        if (has_room || find_written(writer, &note))
            write_counts(writer, note);
        else
            add_count(&others.first, note.first);
    }
    write_counts(writer, others);
}

static void write_failures(Writer *writer, uint16_t bci)
{
    for (TrapReason reason = 0; reason < TRAP_INVALIDATED; reason++) {
        if (reason == TRAP_UNRESOLVED || !failure_is_known(writer->method, bci, reason))
            continue;
        Note failure = {bci, NOTE_FAILURE, FAILURE_LIVES, reason, 0}, *known = find_written(writer, &failure);
        writer->has_news |= !known;
        *(known ? known : write_note(writer, failure)) = failure;
    }
}

static void write_instruction(Writer *writer, uint16_t bci, bool has_failures)
{
    const Method *method = writer->method;
    writer->notes_start = writer->out->count;
    Notes earlier = notes_at(method, bci);
    EACH_NOTE (note, earlier)
        write_faded(writer, *note);
    if (has_failures)
        write_failures(writer, bci);
    if (!history_reached(method, bci))
        return;
    written(writer)->reached[bci / 64] |= (uint64_t)1 << bci % 64;
    writer->has_news |= !reached_earlier(method, bci);

    if (!writer->is_outline) {
        SeenTypes types = profile_types(method, bci);
        write_types(writer, bci, &types);
        for (uint32_t i = 0, count = profile_case_count(method, bci); i < count; i++)
            write_counts(writer,
                         (Note){bci, NOTE_CASE, (uint16_t)profile_case(method, bci, i), (uint16_t)i, 0});
    }
    if (profile_counts_branch(method->info->code[bci])) {
        BranchProfile branch = profile_branch(method, bci);
        write_counts(writer, (Note){bci, NOTE_BRANCH, branch.taken, branch.not_taken, 0});
    }
}

bool history_write(const Method *method, bool is_outline, ByteVector *out)
{
    const MethodInfo *info = method->info;
    Writer writer = {.method = method, .out = out, .start = out->count, .is_outline = is_outline};
    uint32_t word_count = (info->code_length + 63U) / 64;
    bytes_append(out, NULL, sizeof(History) + word_count * sizeof(uint64_t));
    written(&writer)->word_count = word_count;
    bool has_failures = !is_outline && method->jit->failed_guesses;
    for (uint32_t bci = 0; bci < info->code_length; bci += bytecode_length(info->code, bci))
        write_instruction(&writer, (uint16_t)bci, has_failures);
    return writer.has_news;
}
