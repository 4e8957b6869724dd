// The encoding of notes. It is compact because most notes are saved and never read. Numbers are varints.
//
//   notes    the work; the number of remarks; the remarks; lines up to the end
//   remark   position; | pass | is done: 1 |; frequency; subject; format; its arguments
//   line     distance from the last; 1 + the caller's position; method; bci
//   text     | number | TextKind: 2 |; a spelled one goes on with its bytes and a zero
#include "compiler/notes.h"

#include "base/digest.h"
#include "base/map.h"
#include "base/varint.h"

typedef enum {
    TEXT_SYMBOL,
    TEXT_LITERAL, // By its offset in this build, which is the only one that reads its cache.
    TEXT_SPELLED,
    TEXT_REPEATED, // By its index among those of the last two kinds.
} TextKind;

// The linker's names for the bounds of all that this library's file holds.
extern const char image_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char image_end[] __asm__("_edata") __attribute__((visibility("hidden")));

bool notes_is_literal(const char *text)
{
    return (uintptr_t)text >= (uintptr_t)image_start && (uintptr_t)text < (uintptr_t)image_end;
}

// A frequency keeps its exponent and two more bits. Those from 2^-14 to 2^17 take one byte.
enum { DROPPED_BITS = 21, LEAST_FREQUENCY = (127 - 14) << 2 };

typedef union Frequency {
    float value;
    uint32_t bits;
} Frequency;

// ---- Writing ----

typedef struct Writer {
    const Compilation *compilation;
    ByteVector bytes;
    Map texts; // 1 + the index, by the address of a literal or the digest of another text.
} Writer;

static void put_number(Writer *self, uint64_t number)
{
    VECTOR_RESERVE(self->compilation->arena, self->bytes, VARINT_SIZE_LIMIT);
    self->bytes.count =
        (uint32_t)(write_varint(self->bytes.items + self->bytes.count, number) - self->bytes.items);
}

static void put_frequency(Writer *self, float value)
{
    put_number(self, MAX((Frequency){value}.bits >> DROPPED_BITS, LEAST_FREQUENCY) - LEAST_FREQUENCY);
}

static void put_text(Writer *self, const char *text)
{
    bool is_literal = notes_is_literal(text);
    SymbolId symbol = is_literal ? SYMBOL_NONE : oracle_symbol_named(self->compilation->oracle, text);
    if (symbol != SYMBOL_NONE) {
        put_number(self, symbol << 2 | TEXT_SYMBOL);
        return;
    }
    uintptr_t key = is_literal ? (uintptr_t)text : digest_add_text((Digest){0}, text).low | 1;
    uintptr_t known = (uintptr_t)map_get(&self->texts, key);
    if (known) {
        put_number(self, (known - 1) << 2 | TEXT_REPEATED);
        return;
    }
    map_put(&self->texts, key, (void *)((uintptr_t)self->texts.count + 1));
    put_number(self, is_literal ? (key - (uintptr_t)image_start) << 2 | TEXT_LITERAL : TEXT_SPELLED);
    uint32_t size = is_literal ? 0 : (uint32_t)strlen(text) + 1;
    VECTOR_RESERVE(self->compilation->arena, self->bytes, size);
    memcpy(self->bytes.items + self->bytes.count, text, size);
    self->bytes.count += size;
}

static void put_remark(Writer *self, const Remark *remark)
{
    put_number(self, remark->position);
    put_number(self, remark->pass << 1 | remark->is_done);
    put_frequency(self, remark->frequency);
    put_text(self, remark->subject);
    put_text(self, remark->format);
    for (unsigned i = 0; i < remark->conversions.count; i++) {
        if (remark->conversions.texts >> i & 1)
            put_text(self, remark->arguments[i].text);
        else
            put_number(self, remark->arguments[i].number);
    }
}

// Tells the lines of a method apart, by the bci where each starts, without searching its attributes each
// time.
static uint32_t start_of_line(const Compilation *compilation, Bytes *tables, Position at)
{
    Bytes *table = &tables[at.method];
    if (!table->length) {
        const MethodDescription *method = oracle_method(compilation->oracle, at.method);
        *table =
            classfile_attribute(method->file, method_info_code_attributes(method->info), "LineNumberTable");
        table->length = MAX(table->length, 1);
    }
    uint32_t start = 0;
    for (uint32_t offset = 2; offset < table->length; offset += 4) {
        uint32_t bci = read_u16(table->data + offset);
        start = bci <= at.bci ? MAX(start, bci) : start;
    }
    return start;
}

// Leaves out each origin that goes on with the line before it.
static void put_lines(Writer *self, uint32_t symbol_count)
{
    Bytes *tables = ARENA_ARRAY(self->compilation->arena, Bytes, symbol_count);
    IrOrigin last = {.position.method = SYMBOL_NONE};
    uint32_t last_line = 0;
    VECTOR_EACH (origin, self->compilation->graph.code_origins) {
        Position at = origin->position;
        bool is_same_call = at.method == last.position.method && at.caller == last.position.caller;
        if (is_same_call && at.bci == last.position.bci)
            continue;
        uint32_t line = start_of_line(self->compilation, tables, at);
        if (is_same_call && line == last_line)
            continue;
        put_number(self, origin->start - last.start);
        put_number(self, at.caller + 1);
        put_number(self, at.method);
        put_number(self, at.bci);
        last = *origin;
        last_line = line;
    }
}

static float work_of(const IrGraph *graph)
{
    float work = 1;
    for (IrBlockId id = IR_ENTRY_BLOCK; id < graph->blocks.count; id++) {
        uint32_t count = 0;
        IR_EACH_NODE (graph, ref, id)
            count += ir_node(graph, ref)->op != IR_NOP && ir_node(graph, ref)->op != IR_PHI;
        work += (float)count * ir_block(graph, id)->frequency;
    }
    return work;
}

Bytes notes_write(const Compilation *compilation, uint32_t symbol_count)
{
    Writer writer = {compilation, .texts.arena = compilation->arena};
    put_frequency(&writer, work_of(&compilation->graph));
    put_number(&writer, compilation->remarks.count);
    VECTOR_EACH (remark, compilation->remarks)
        put_remark(&writer, remark);
    put_lines(&writer, symbol_count);
    return (Bytes){writer.bytes.items, writer.bytes.count};
}

// ---- Reading ----

static uint32_t get_number(NotesReader *self)
{
    return (uint32_t)read_varint(&self->at);
}

static float get_frequency(NotesReader *self)
{
    uint32_t number = get_number(self);
    return number ? (Frequency){.bits = (number + LEAST_FREQUENCY) << DROPPED_BITS}.value : 0;
}

static const char *get_text(NotesReader *self, SymbolId *symbol)
{
    uint32_t word = get_number(self), number = word >> 2;
    const char *text = (const char *)self->at;
    switch (word & 3) {
    case TEXT_SYMBOL: *symbol = number; return NULL;
    case TEXT_REPEATED: CHECK(number < self->texts.count); return self->texts.items[number];
    case TEXT_LITERAL: text = (const char *)((uintptr_t)image_start + number); break;
    default: self->at += strlen(text) + 1;
    }
    VECTOR_PUSH(self->arena, self->texts, text);
    return text;
}

NotesReader notes_open(Arena *arena, Bytes bytes)
{
    if (!bytes.length)
        return (NotesReader){.work = 1};
    NotesReader self = {.arena = arena, .at = bytes.data, .end = bytes.data + bytes.length};
    self.work = get_frequency(&self);
    self.remarks_left = get_number(&self);
    return self;
}

bool notes_next_remark(NotesReader *reader, NotedRemark *noted)
{
    if (!reader->remarks_left)
        return false;
    reader->remarks_left--;
    Remark *remark = &noted->remark;
    remark->position = get_number(reader);
    uint32_t verdict = get_number(reader);
    remark->pass = verdict >> 1;
    remark->is_done = verdict & 1;
    remark->frequency = get_frequency(reader);
    remark->subject = get_text(reader, &noted->subject);
    remark->format = get_text(reader, &(SymbolId){0});
    CHECK(remark->format);
    remark->conversions = remark_conversions(remark->format);
    for (unsigned i = 0; i < remark->conversions.count; i++) {
        if (remark->conversions.texts >> i & 1)
            remark->arguments[i].text = get_text(reader, &noted->arguments[i]);
        else
            remark->arguments[i].number = get_number(reader);
    }
    return true;
}

IrOrigins notes_lines(Arena *arena, Bytes bytes)
{
    NotesReader reader = notes_open(arena, bytes);
    for (NotedRemark noted; notes_next_remark(&reader, &noted);)
        continue;
    IrOrigins lines = {0};
    for (IrOrigin line = {0}; reader.at != reader.end;) {
        line.start += get_number(&reader);
        line.position.caller = get_number(&reader) - 1;
        line.position.method = get_number(&reader);
        line.position.bci = get_number(&reader);
        VECTOR_PUSH(arena, lines, line);
    }
    return lines;
}
