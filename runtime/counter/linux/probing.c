#include "linux/probing.h"

#include "core/memory.h"
#include "core/tally.h"
#include "linux/clock.h"
#include "linux/thread.h"
#include "probes/cycles/cycles.h"
#include "probes/stacks.h"

static void install(void)
{
    if (options.profile) {
        emit_begin_restoring();
        probe = stacks_probe(clock_now);
        probe->begin_record();
        tally_set_collecting(tally_is_collecting());
    }
    if (options.cycles)
        model = cycles_model();
}

void probing_init(void)
{
    if (!options.late || options.start.instrumenting)
        install();
}

// Every thread's stack starts with the function that it is in.
static void begin_late(Thread *running)
{
    cache_flush();
    install();
    for (Thread *other = running->next; probe && other != running; other = other->next) {
        probe->begin_thread(other->registers.pc);
        other->probed = probe->suspend();
    }
    if (probe)
        probe->begin_thread(running->registers.pc);
}

uint64_t probing_answer_request(uint64_t address, uint64_t unanswered)
{
    uint64_t request = 0;
    memory_read(&request, address, sizeof request);
    if (request == RECORD_REQUEST_BEGIN && probe_register_is_taken() && !probe && !model)
        begin_late(thread_around(gate_frame));
    return tally_answer_request(address, unanswered);
}
