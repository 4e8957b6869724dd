// The collector on its own. Random graphs are mutated beside a shadow model, and compared with it after
// every collection. A process has one heap, so each scenario runs in a child, where CHECK reports failures.
#include "base/options.h"
#include "base/vector.h"
#include "heap/heap.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

// ---- Classes and objects ----

// Instances keep their id at ID_OFFSET, arrays in the unused word of their header.
enum { ID_OFFSET = 16, ARRAY_ID_OFFSET = 12, FIRST_FIELD = 20, REFERENT = 20, NEXT = 24, DISCOVERED = 28 };
enum { ROOT_COUNT = 256, SET_COUNT = 16, OWNER_OFFSET = 8, STATIC_COUNT = 3 };

typedef enum { PAIR, WIDE, MIRROR, LOADER, OBJECTS, BYTES, SOFT, WEAK, PHANTOM, FINAL, SHAPE_COUNT } Shape;

static Layout *layouts;
static AllocationBuffer buffer;
static Ref roots[ROOT_COUNT];
static Ref weak_roots[ROOT_COUNT];

static void visit_strong(RefVisitor *visitor)
{
    visitor->visit(visitor, roots, ROOT_COUNT);
}

static void visit_weak(RefVisitor *visitor)
{
    visitor->visit(visitor, weak_roots, ROOT_COUNT);
}

static void define_layouts(void)
{
    static const RefRun pair[] = {{FIRST_FIELD, 2}};
    static const RefRun wide[] = {{FIRST_FIELD, 1}, {600, 3}};
    static const RefRun reference[] = {{REFERENT, 3}};
    layouts = low_allocate(SHAPE_COUNT * sizeof(Layout));
    layouts[PAIR] = (Layout){.size = 32, .runs = pair, .run_count = 1};
    layouts[WIDE] = (Layout){.size = 616, .runs = wide, .run_count = 2};
    layouts[MIRROR] = (Layout){.size = 32, .kind = LAYOUT_MIRROR, .runs = pair, .run_count = 1};
    layouts[LOADER] = (Layout){.size = 24, .owner_offset = OWNER_OFFSET};
    layouts[OBJECTS] = (Layout){.kind = LAYOUT_REF_ARRAY, .element_size_log2 = 2};
    layouts[BYTES] = (Layout){.kind = LAYOUT_PRIMITIVE_ARRAY};
    const Strength strengths[] = {STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_PHANTOM, STRENGTH_FINAL};
    for (Shape shape = SOFT; shape <= FINAL; shape++)
        layouts[shape] =
            (Layout){.size = 32, .strength = strengths[shape - SOFT], .runs = reference, .run_count = 1};
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        layouts[shape].size = (uint32_t)align_up(layouts[shape].size, (size_t)1 << heap_shift);
    heap_reference_fields = (ReferenceFields){.referent = REFERENT, .next = NEXT, .discovered = DISCOVERED};
}

static bool is_array(Shape shape)
{
    return shape == OBJECTS || shape == BYTES;
}

static uint32_t *id_of(Ref object)
{
    return &FIELD(uint32_t, object, is_array(object_layout(object) - layouts) ? ARRAY_ID_OFFSET : ID_OFFSET);
}

static void (*after_collection)(bool full);

static bool collect(CollectionKind kind, size_t request)
{
    uint64_t full_count = heap_collection_totals(COLLECTION_FULL).count;
    buffer = (AllocationBuffer){0};
    bool has_room = heap_collect(&(HeapRoots){visit_strong, visit_weak}, kind, request);
    if (after_collection)
        after_collection(heap_collection_totals(COLLECTION_FULL).count != full_count);
    return has_room;
}

// Returns 0 if the heap is exhausted.
static Ref allocate(Shape shape, int32_t length)
{
    const Layout *layout = &layouts[shape];
    size_t size = is_array(shape) ? array_size(layout, length) : layout->size;
    if (shape == MIRROR)
        size = align_up(size + STATIC_COUNT * sizeof(Ref), (size_t)1 << heap_shift);
    Ref object = heap_allocate(&buffer, size);
    if (!object) {
        if (!collect(COLLECTION_YOUNG, size))
            return 0;
        object = heap_allocate(&buffer, size);
    }
    const char *bytes = ref_address(object);
    CHECK(object && bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
    object_header(object)->class_id = low_pointer(layout);
    if (is_array(shape))
        FIELD(int32_t, object, ARRAY_LENGTH_OFFSET) = length;
    if (shape == MIRROR) {
        FIELD(uint32_t, object, MIRROR_SIZE_OFFSET) = (uint32_t)size;
        FIELD(uint32_t, object, MIRROR_REF_COUNT_OFFSET) = STATIC_COUNT;
    }
    return object;
}

// ---- The model ----

typedef struct Node {
    Shape shape;
    uint32_t length; // Of `edges`, or of the bytes.
    uint32_t *edges; // Ids; 0 is null.
    int set;         // That a loader owns.
    uint32_t visit;  // The last comparison that reached it, and
    Ref found_at;    // where that one found it.
} Node;

static VECTOR(Node) nodes;
static uint32_t root_ids[ROOT_COUNT];
static uint32_t weak_root_ids[ROOT_COUNT];
static struct {
    RootSet *set;
    Handle root;
    uint32_t id;
    uint32_t visit;
} sets[SET_COUNT];
static uint32_t visit;
static VECTOR(uint32_t) reached;
static uint32_t edge_count(const Node *node)
{
    return node->shape == BYTES ? 0 : node->length;
}

static Ref *edge_field(Ref object, Shape shape, uint32_t edge)
{
    if (shape == OBJECTS)
        return &ELEMENTS(Ref, object)[edge];
    if (shape == WIDE && edge >= 1)
        return &FIELD(Ref, object, 600) + edge - 1;
    if (shape == MIRROR && edge >= 2)
        return &FIELD(Ref, object, layouts[MIRROR].size) + edge - 2;
    return &FIELD(Ref, object, FIRST_FIELD) + edge;
}

// A hash and lock bits, which no collection may disturb.
static uint32_t status_of(uint32_t id)
{
    return id << STATUS_HASH_SHIFT | id % 3;
}

static void expect_object(Ref object, uint32_t id)
{
    CHECK(!object == !id);
    Node *node = &nodes.items[id];
    if (id && node->visit != visit) {
        node->visit = visit;
        node->found_at = object;
        VECTOR_PUSH(NULL, reached, id);
    }
    CHECK(node->found_at == object);
}

static void expect_set(int index)
{
    CHECK(!sets[index].set->dead);
    sets[index].visit = visit;
    expect_object(*sets[index].root, sets[index].id);
}

static void compare_node(uint32_t id)
{
    const Node *node = &nodes.items[id];
    Ref object = node->found_at;
    CHECK(object_layout(object) == &layouts[node->shape] && *id_of(object) == id);
    CHECK((object_header(object)->status & ~STATUS_AGE_MASK) == status_of(id));
    if (node->shape == LOADER)
        expect_set(node->set);
    for (uint32_t i = 0; node->shape == BYTES && i < node->length; i += 1 + node->length / 64)
        CHECK(ELEMENTS(uint8_t, object)[i] == (uint8_t)id);
    for (uint32_t i = 0; node->shape < WEAK && i < edge_count(node); i++)
        expect_object(*edge_field(object, node->shape, i), node->edges[i]);
}

// What is strongly reachable must be held. The rest may outlast a young collection, but then the model
// drops it, since it may refer to what the model knows to be gone.
static void compare_weak_edge(Ref *field, uint32_t *id, bool full)
{
    if (*id && nodes.items[*id].visit == visit) {
        CHECK(*field == nodes.items[*id].found_at);
    } else {
        CHECK(!*field || (!full && *id_of(*field) == *id));
        *field = *id = 0;
    }
}

static void compare_with_model(bool full)
{
    visit++;
    reached.count = 0;
    for (int i = 0; i < ROOT_COUNT; i++)
        expect_object(roots[i], root_ids[i]);
    for (uint32_t i = 0; i < reached.count; i++)
        compare_node(reached.items[i]);

    for (Ref pending = heap_take_pending_references(), next; pending; pending = next) {
        Node *node = &nodes.items[*id_of(pending)];
        CHECK(!FIELD(Ref, pending, REFERENT));
        CHECK(node->visit != visit || (node->edges[0] && nodes.items[node->edges[0]].visit != visit));
        node->edges[0] = 0;
        next = FIELD(Ref, pending, DISCOVERED);
        object_store_ref(pending, DISCOVERED, 0);
    }
    VECTOR_EACH (id, reached) {
        Node *node = &nodes.items[*id];
        if (node->shape >= WEAK) {
            CHECK(!FIELD(Ref, node->found_at, REFERENT) ==
                  !node->edges[0]); // Else it was cleared unannounced.
            compare_weak_edge(&FIELD(Ref, node->found_at, REFERENT), node->edges, full);
        }
    }
    for (int i = 0; i < ROOT_COUNT; i++)
        compare_weak_edge(&weak_roots[i], &weak_root_ids[i], full);
    for (int i = 0; i < SET_COUNT && full; i++) {
        if (sets[i].set && sets[i].visit != visit) {
            CHECK(sets[i].set->dead);
            root_set_release(sets[i].set);
            sets[i].set = NULL;
        }
    }
}

// ---- Mutation ----

static Ref random_object(void)
{
    Ref object = roots[random_below(2) * random_below(ROOT_COUNT)];
    for (uint32_t steps = random_below(12); object && steps; steps--) {
        const Node *node = &nodes.items[*id_of(object)];
        Ref next = edge_count(node) ? *edge_field(object, node->shape, random_below(node->length)) : 0;
        object = next ? next : object;
    }
    return object;
}

static uint32_t id_or_zero(Ref object)
{
    return object ? *id_of(object) : 0;
}

static void set_edge(Ref object, uint32_t edge, Ref target)
{
    Node *node = &nodes.items[*id_of(object)];
    node->edges[edge] = id_or_zero(target);
    ref_store(edge_field(object, node->shape, edge), target);
}

static void give_root_set(Ref loader, Node *node)
{
    node->set = (int)random_below(SET_COUNT);
    __typeof__(*sets) *entry = &sets[node->set];
    // The model no longer follows a set that it did not reach, so only a fresh one may be shared.
    if (!entry->set || entry->visit != visit) {
        if (entry->set)
            *entry->root = 0;
        else
            root_set_register(entry->set = low_allocate(sizeof(RootSet)), false);
        entry->root = root_set_add(entry->set, random_object());
        entry->id = id_or_zero(*entry->root);
        entry->visit = visit;
    }
    FIELD(LowPointer, loader, OWNER_OFFSET) = low_pointer(entry->set);
}

static Ref new_object(Node node)
{
    Ref object = allocate(node.shape, (int32_t)node.length);
    CHECK(object);
    uint32_t id = *id_of(object) = nodes.count;
    object_header(object)->status = status_of(id);
    node.edges = must_allocate((edge_count(&node) + 1) * sizeof *node.edges);
    if (node.shape == BYTES)
        memset(ELEMENTS(uint8_t, object), (uint8_t)id, node.length);
    if (node.shape == LOADER)
        give_root_set(object, &node);
    VECTOR_PUSH(NULL, nodes, node);
    for (uint32_t i = 0; i < edge_count(&node); i += 1 + random_below(3))
        set_edge(object, i, random_object());
    return object;
}

static Ref random_new_object(void)
{
    static const uint32_t edge_counts[SHAPE_COUNT] = {2, 4, 2 + STATIC_COUNT, 0, 0, 0, 1, 1, 1};
    Node node = {.shape = random_below(2) ? PAIR : random_below(FINAL)};
    node.length = edge_counts[node.shape];
    if (is_array(node.shape))
        node.length = random_below(random_below(2000) ? 24 : node.shape == BYTES ? 6 * MB : 40000);
    return new_object(node);
}

static void mutate(void)
{
    Ref value = random_below(8) ? random_new_object() : random_object();
    Ref holder = random_object();
    uint32_t slot = 1 + random_below(ROOT_COUNT - 1);
    const Node *node = &nodes.items[id_or_zero(holder)];
    if (!holder || random_below(16) == 0) {
        root_ids[slot] = id_or_zero(roots[slot] = value);
    } else if (random_below(64) == 0) {
        weak_root_ids[slot] = id_or_zero(weak_roots[slot] = value);
    } else if (random_below(4) == 0) {
        set_edge(roots[0], random_below(array_length(roots[0])), value);
    } else if (node->shape < SOFT && edge_count(node)) {
        set_edge(holder, random_below(node->length), value);
    }
}

static void mutate_random_graph(void)
{
    VECTOR_PUSH(NULL, nodes, (Node){0});
    // Root 0 is a table that keeps much of the graph alive.
    root_ids[0] = id_or_zero(roots[0] = new_object((Node){.shape = OBJECTS, .length = 5000}));
    after_collection = compare_with_model;
    for (int round = 0; round < 40; round++) {
        for (uint32_t count = random_below(random_below(4) ? 4000 : 30000); count; count--)
            mutate();
        collect(random_below(5) ? COLLECTION_YOUNG : COLLECTION_FULL, 0);
    }
    CHECK(reached.count > 5000);
}

// ---- Particular scenarios ----

static void refer(Shape shape, int root, int referent_root)
{
    roots[root] = allocate(shape, 0);
    object_store_ref(roots[root], REFERENT, roots[referent_root]);
}

static Ref referent_of(int root)
{
    return FIELD(Ref, roots[root], REFERENT);
}

static int take_pending_count(void)
{
    int count = 0;
    for (Ref pending = heap_take_pending_references(); pending; pending = FIELD(Ref, pending, DISCOVERED))
        count++;
    return count;
}

static void settle_references_in_order(void)
{
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
        weak_roots[0] = roots[0] = allocate(PAIR, 0);
        *id_of(roots[0]) = 42;
        refer(WEAK, 1, 0);
        refer(FINAL, 2, 0);
        refer(PHANTOM, 3, 0);
        roots[0] = 0;
        collect(kind, 0);
        CHECK(take_pending_count() == 2 && !referent_of(1) && *id_of(referent_of(2)) == 42);
        collect(kind, 0);
        CHECK(take_pending_count() == 0 && referent_of(3) == referent_of(2) &&
              weak_roots[0] == referent_of(2));
        object_store_ref(roots[2], REFERENT, 0);
        collect(COLLECTION_FULL, 0);
        CHECK(take_pending_count() == 1 && !referent_of(3) && !weak_roots[0]);
    }
}

static void fill_the_heap(void)
{
    roots[0] = allocate(BYTES, 4 * MB);
    refer(SOFT, 1, 0);
    roots[0] = 0;
    collect(COLLECTION_FULL, 0);
    CHECK(referent_of(1));

    size_t live = 0;
    for (Ref link; (link = allocate(PAIR, 0)); live += layouts[PAIR].size) {
        object_store_ref(link, FIRST_FIELD, roots[0]);
        roots[0] = link;
    }
    CHECK(live > options.max_heap / 100 * 97 && live <= options.max_heap && !referent_of(1));
    CHECK(heap_collection_totals(COLLECTION_FULL).count < 12);
    CHECK(!allocate(BYTES, 4 * MB));
    roots[0] = 0;
    CHECK(allocate(BYTES, (int32_t)(options.max_heap / 100 * 95)));
    CHECK(!allocate(BYTES, INT32_MAX - 2) && allocate(PAIR, 0));
}

static void keep_a_set_by_an_instance(void)
{
    RootSet *set = layouts[WIDE].owner = low_allocate(sizeof(RootSet));
    root_set_register(set, false);
    roots[0] = allocate(WIDE, 0);
    Handle handles[3000];
    for (uint32_t i = 0; i < COUNT_OF(handles); i++)
        *id_of(*(handles[i] = root_set_add(set, allocate(PAIR, 0)))) = i;
    collect(COLLECTION_FULL, 0);
    roots[0] = 0;
    collect(COLLECTION_YOUNG, 0);
    for (uint32_t i = 0; i < COUNT_OF(handles); i++)
        CHECK(!set->dead && *id_of(*handles[i]) == i);
    collect(COLLECTION_FULL, 0);
    CHECK(set->dead && heap_usage().used == 0);
}

static void run_scenario(void (*scenario)(void), size_t max_heap, int worker_count)
{
    random_state++;
    pid_t child = fork();
    if (child == 0) {
        options = (Options){.max_heap = max_heap, .processor_count = worker_count, .stress = STRESS_HEAP};
        heap_initialize();
        define_layouts();
        scenario();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static void test_random_graphs(UNUSED void **state)
{
    for (int worker_count = 1; worker_count <= 4; worker_count++)
        run_scenario(mutate_random_graph, 256 * MB, worker_count);
}

static void test_random_graphs_with_wider_alignment(UNUSED void **state)
{
    run_scenario(mutate_random_graph, 40 * GB, 2);
    run_scenario(mutate_random_graph, 256 * GB, 3);
}

static void test_references_settle_in_order_of_strength(UNUSED void **state)
{
    run_scenario(settle_references_in_order, 16 * MB, 1);
}

static void test_nearly_all_of_the_heap_is_usable(UNUSED void **state)
{
    run_scenario(fill_the_heap, 16 * MB, 2);
}

static void test_instances_keep_their_root_set(UNUSED void **state)
{
    run_scenario(keep_a_set_by_an_instance, 16 * MB, 1);
}

// An argument picks another series of random graphs.
int main(int argc, char **argv)
{
    random_state = argc > 1 ? strtoull(argv[1], NULL, 0) << 8 : 0;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_graphs),
        cmocka_unit_test(test_random_graphs_with_wider_alignment),
        cmocka_unit_test(test_references_settle_in_order_of_strength),
        cmocka_unit_test(test_nearly_all_of_the_heap_is_usable),
        cmocka_unit_test(test_instances_keep_their_root_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
