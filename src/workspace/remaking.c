#include "workspace/remaking.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "workspace/tree.h"

#include <stdio.h>

typedef struct {
    uint64_t stamp, digest;
    char *aside; // or NULL
} Original;

static bool repeat_set_up(Stage *stage, GError **error)
{
    if (stage->repeated)
        return true;
    Side *side = tree_repeat(stage->side, true, error);
    if (!side)
        return false;
    // Its teardown may remove what the other sides need, so it waits for theirs.
    stage->repeated = g_new0(Stage, 1);
    stage->repeated_side = side;
    stage_enter(stage->repeated, stage->spec, side, NULL, NULL, 0, NULL);
    return true;
}

static bool repeat(Stage *stage, Maker maker, GError **error)
{
    if (maker == MADE_BY_SET_UP)
        return repeat_set_up(stage, error);
    if (maker == MADE_BY_RUN) {
        stage_run_plainly(stage);
        return true;
    }
    g_autoptr(Side) side = tree_repeat(stage->side, false, error);
    return side != NULL;
}

static Original set_aside(const Use *use)
{
    Original original = {ledger_stamp(use->path), ledger_digest(use->path)};
    g_autofree char *aside = g_strdup_printf("%s.tare-aside-%08x", use->path, g_random_int());
    if (use->product.is_created && !use->is_overwritten && rename(use->path, aside) == 0)
        original.aside = g_steal_pointer(&aside);
    return original;
}

static Remade put_back(const Use *use, Original original)
{
    g_autofree char *aside = original.aside;
    uint64_t stamp = ledger_stamp(use->path);
    Remade result = !stamp || stamp == original.stamp             ? REMADE_NOT
                    : ledger_digest(use->path) == original.digest ? REMADE_ALIKE
                                                                  : REMADE_OTHERWISE;
    if (aside)
        rename(aside, use->path);
    return result;
}

bool remake(const GPtrArray *uses, Remade *results, GError **error)
{
    const Use *first = uses->pdata[0];
    g_autofree Original *originals = g_new(Original, uses->len);
    for (size_t i = 0; i < uses->len; i++)
        originals[i] = set_aside(uses->pdata[i]);
    bool sound = repeat(first->stage, first->product.maker, error);
    for (size_t i = 0; i < uses->len; i++)
        results[i] = put_back(uses->pdata[i], originals[i]);
    return sound && interrupt_check(error);
}
