#include "probes/cycles/indirect.h"

#include "probes/cycles/misses.h"

enum { MAX_PATHS = 1 << 15, BUCKETS = 2 * MAX_PATHS, TARGET_BITS = 21 };

// Hashes of the last six targets, the latest in the lowest bits.
typedef struct {
    uint64_t older, newer;
} Targets;

typedef struct {
    Guess guess;
    uint32_t site; // that the guess is for
    Targets targets;
} Path;

// The first is the empty path, and in no bucket.
static _Alignas(64) Path paths[MAX_PATHS];
// The index of a path, below so much of its hash that the path itself need not be read.
static uint32_t buckets[BUCKETS];
static size_t path_count;
static _Alignas(64) uint32_t current;
static uint8_t check_bytes;

void indirect_forget(void)
{
    host_wipe(buckets, sizeof buckets);
    current = low_address(paths);
    paths[0] = (Path){{.next = current}};
    path_count = 1;
}

void indirect_init(void)
{
    indirect_forget();
    uint8_t *cursor = area_enter(AREA_STUBS);
    emit_check_guess(&current, emit_cursor);
    check_bytes = emit_cursor - area_next(AREA_STUBS);
    emit_cursor = cursor;
}

static void rewrite(const BranchSite *branch, const Check *check)
{
    uint8_t *cursor = emit_cursor;
    emit_cursor = emit_start_of_jump(code_at(check->jump));
    if (branch->state == BRANCH_VARIED)
        emit_check_guess(&current, code_at(check->stub));
    else
        emit_check_target(branch->target, code_at(check->stub), check_bytes);
    emit_cursor = cursor;
}

void indirect_emit(const Block *block, const Instruction *branch)
{
    // A PLT stub's target is as good as fixed.
    if (branch->folded)
        return;
    Site *site = site_make(block, branch->address, SITE_BRANCH);
    uint8_t *start = emit_cursor, *jump = emit_jump(ALWAYS, area_next(AREA_STUBS));
    emit_cursor = start + check_bytes;
    const Check *check = site_add_check(site, block, jump);
    uint8_t *way_on = area_enter(AREA_STUBS);
    emit_call_on_target(site_number(site));
    emit_jump(ALWAYS, way_on);
    area_leave(AREA_STUBS, way_on);
    if (site->branch.state != BRANCH_NEW)
        rewrite(&site->branch, check);
}

static Path *path_after(const Path *path, uint32_t target)
{
    Targets targets = {
        (path->targets.older << TARGET_BITS | path->targets.newer >> 2 * TARGET_BITS) & INT64_MAX,
        (path->targets.newer << TARGET_BITS | target * 0x9e3779b1 >> (32 - TARGET_BITS)) &
            INT64_MAX};
    uint64_t hash = (targets.older * 0xbf58476d1ce4e5b9 + targets.newer) * 0x9e3779b97f4a7c15;
    size_t index = (hash >> 48) % BUCKETS;
    uint32_t tag = (uint32_t)(hash >> 16) & -MAX_PATHS;
    for (; buckets[index]; index = (index + 1) % BUCKETS) {
        if ((buckets[index] ^ tag) < MAX_PATHS) {
            Path *found = &paths[buckets[index] ^ tag];
            __builtin_prefetch(found);
            return found;
        }
    }
    paths[path_count] = (Path){{.next = low_address(paths)}, 0, targets};
    buckets[index] = tag | path_count;
    return &paths[path_count++];
}

// A guess survives one miss. The site's own serves where the path has none for it.
static bool predict(Site *site, uint32_t target)
{
    if (path_count == MAX_PATHS)
        indirect_forget();
    BranchSite *branch = &site->branch;
    Path *path = (Path *)(uint64_t)current;
    bool is_known = path->site == site_number(site), is_right = false;
    current = low_address(path_after(path, target));
    if (!is_known) {
        is_right = branch->target == target;
        branch->target = branch->bias ? branch->target : target;
        branch->bias = is_right;
    }
    if (!path->guess.was_right) {
        path->guess = (Guess){-target, current};
        path->site = site_number(site);
    }
    path->guess.was_right = false;
    return is_right;
}

void model_on_target(uint32_t subject, uint64_t target)
{
    Site *site = &sites[subject];
    BranchSite *branch = &site->branch;
    if (branch->state == BRANCH_VARIED) {
        if (!predict(site, target))
            misses_add(site, INDIRECT_MISPREDICTION);
        return;
    }
    misses_add(site, INDIRECT_MISPREDICTION);
    branch->state = branch->state == BRANCH_NEW ? BRANCH_BIASED : BRANCH_VARIED;
    branch->target = target;
    for (uint32_t number = branch->first_check; number; number = checks[number].next)
        rewrite(branch, &checks[number]);
}
