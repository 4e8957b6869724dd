// How often code runs, from the profile. The builder passes a block's frequency on to its successors by the
// shares found here, and multiplies it by a loop's trips on entering one.
//
// The full effort derives the trips from those same shares (Wu and Larus, "Static branch frequency and
// program profile analysis"), so that as much leaves a loop as enters it. Quick code takes a fixed number.
#include "compiler/frontend/builder.h"

#define ASSUMED_TRIPS 8.0f
#define MOST_TRIPS 1000.0f

// Quick code gives each case of a switch at least this share, so that none looks rare.
#define CASE_SHARE 0.25f

static bool leaves_loop(const ShapeBlock *block, uint32_t side)
{
    return block->successors[side]->loop_depth < block->loop_depth;
}

Shares branch_shares(const Builder *builder, const ShapeBlock *block, BranchCounts counts)
{
    uint32_t total = counts.taken + counts.not_taken;
    bool is_measured = total && is_full_effort(builder->compilation);
    float least_exit = 1 / (is_measured ? MOST_TRIPS : ASSUMED_TRIPS);
    Shares shares;
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t count = side ? counts.not_taken : counts.taken;
        bool throws = block->successors[side]->ends_in_throw;
        float share = total ? (float)count / (float)total : 0.5f;
        if (leaves_loop(block, side))
            share = count || !throws ? MAX(total ? share : 0, least_exit) : 0;
        else if (!total)
            share = throws ? 0 : leaves_loop(block, !side) ? 1 - least_exit : share;
        shares.of_side[side] = share;
    }
    return shares;
}

// Each case counts once more than it was seen to, because the profile is only a sample.
float *switch_shares(const Builder *builder, const ShapeBlock *block, uint32_t bci)
{
    uint32_t count = block->normal_count;
    float *shares = arena_take(builder->arena, count * sizeof *shares), total = 0;
    bool is_measured = is_full_effort(builder->compilation);
    for (uint32_t i = 0; i < count; i++) {
        shares[i] = is_measured
                        ? 0.1f + (float)oracle_case_count(builder->oracle, builder->scope->method, bci, i)
                        : 1;
        total += shares[i];
    }
    for (uint32_t i = 0; i < count; i++)
        shares[i] = is_measured ? shares[i] / total : MAX(1 / total, CASE_SHARE);
    return shares;
}

static const float *shares_of_block(const Builder *builder, const ShapeBlock *block)
{
    const Scope *scope = builder->scope;
    uint32_t last = block->start;
    for (uint32_t bci = last; bci < block->end; bci += bytecode_length(scope->code, bci))
        last = bci;
    if (scope->code[last] == BC_TABLESWITCH || scope->code[last] == BC_LOOKUPSWITCH)
        return switch_shares(builder, block, last);
    Shares shares = {{1, 0}};
    if (block->normal_count == 2)
        shares = branch_shares(builder, block, oracle_branch_counts(builder->oracle, scope->method, last));
    return arena_copy(builder->arena, &shares, sizeof shares);
}

// Follows one run of the header up to the loop's last block, and sees how much of it comes back.
static float find_trips(const Shape *shape, const float *const *shares, float *flow, uint32_t header,
                        uint32_t last)
{
    memset(flow + header, 0, (last - header + 1) * sizeof *flow);
    flow[header] = 1;
    float returning = 0;
    for (uint32_t order = header; order <= last; order++) {
        const ShapeBlock *block = shape->blocks[order];
        float runs = flow[order] * (block->assigned && order != header ? block->trips : 1);
        for (uint32_t i = 0; i < block->normal_count; i++) {
            uint32_t target = block->successors[i]->order;
            if (target == header)
                returning += runs * shares[order][i];
            else if (target > order && target <= last)
                flow[target] += runs * shares[order][i];
        }
    }
    return 1 / MAX(1 - returning, 1 / MOST_TRIPS);
}

// Inner loops come later in the order, so they are done first.
static void find_all_trips(const Builder *builder, const Shape *shape)
{
    uint32_t count = shape->block_count;
    const float **shares = ARENA_ARRAY(builder->arena, const float *, count);
    uint32_t *last_of_loop = ARENA_ARRAY(builder->arena, uint32_t, count);
    float *flow = ARENA_ARRAY(builder->arena, float, count);
    for (uint32_t order = count; order-- > 0;) {
        ShapeBlock *block = shape->blocks[order];
        shares[order] = shares_of_block(builder, block);
        for (uint32_t i = 0; i < block->normal_count; i++) {
            uint32_t target = block->successors[i]->order;
            if (target <= order)
                last_of_loop[target] = MAX(last_of_loop[target], order);
        }
        if (block->assigned)
            block->trips = find_trips(shape, shares, flow, order, MAX(last_of_loop[order], order));
    }
}

float loop_trips(const Builder *builder, const ShapeBlock *header)
{
    const Shape *shape = builder->scope->shape;
    if (!is_full_effort(builder->compilation) || shape->is_irreducible)
        return ASSUMED_TRIPS;
    if (!header->trips)
        find_all_trips(builder, shape);
    return header->trips;
}
