#include "core/tally.h"

#include "arch/arch.h"
#include "base/output.h"
#include "core/memory.h"
#include "core/model.h"

uint64_t tally_base;

static bool instrumenting, collecting, has_own_parts;
static uint64_t settled_at; // tally_executed()
static uint64_t in_part;    // up to then
static uint64_t in_past_parts;
static uint64_t epoch;
static uint32_t part_disturbances, part_uses;

void tally_add_pending(Pending pending)
{
    gate_totals[0] += pending_instructions(pending);
    if (model)
        model->add_ticks(pending_ticks(pending));
}

void tally_publish(void)
{
    uint64_t executed = tally_executed();
    if (instrumenting && collecting)
        in_part += executed - settled_at;
    settled_at = executed;
    output_header()->instructions = in_past_parts + in_part;
}

// Keeps what has run since the last time, if it was being counted, or else drops it.
static void settle(void)
{
    bool counting = instrumenting && collecting;
    tally_publish();
    if (model)
        model->settle(counting);
    uint32_t disturbances = output_take_disturbances(), uses = output_take_uses();
    if (counting) {
        part_disturbances |= disturbances;
        part_uses |= uses;
    }
}

static void set_state(bool instruments, bool collects)
{
    if ((instruments && collects) != (instrumenting && collecting))
        settle();
    instrumenting = instruments;
    collecting = collects;
    if (probe)
        probe->set_counting(instruments && collects);
}

static void begin_part(void)
{
    in_part = part_disturbances = part_uses = 0;
    epoch++;
    if (model)
        model->begin_part();
    tally_publish();
}

static void discard_part(void)
{
    settle();
    if (probe)
        probe->discard_part();
    output_discard();
    begin_part();
}

static void write_part(RecordPartKind kind, const char *name)
{
    settle();
    if (probe)
        probe->write_part();
    if (model)
        model->write_part();
    RecordPart part = {in_part, epoch, kind, part_disturbances, part_uses, output_header()->marks};
    output_write_with_text(RECORD_PART, &part, sizeof part, name);
    output_commit();
    if (probe)
        probe->commit_part();
    in_past_parts += in_part;
    begin_part();
}

void tally_begin(const Inheritance *start)
{
    output_create();
    if (probe)
        probe->begin_record();
    in_past_parts = 0;
    has_own_parts = false;
    discard_part();
    set_state(start->instrumenting, start->collecting);
    output_header()->region_owner = start->region_owner;
    output_header()->region_epoch = start->region_epoch;
}

void tally_bequeath(Inheritance *inheritance)
{
    const RecordHeader *header = output_header();
    inheritance->instrumenting = instrumenting;
    inheritance->collecting = collecting;
    bool owns = has_own_parts && instrumenting && collecting;
    inheritance->region_owner = owns ? header->id : header->region_owner;
    inheritance->region_epoch = owns ? epoch : header->region_epoch;
}

void tally_end_part(RecordPartKind kind)
{
    write_part(kind, "");
}

void tally_finish(void)
{
    write_part(RECORD_PART_LAST, "");
    if (output_header()->state == RECORD_UNFINISHED)
        output_header()->state = RECORD_FINISHED;
}

void tally_reopen(void)
{
    if (output_header()->state == RECORD_FINISHED)
        output_header()->state = RECORD_UNFINISHED;
}

void tally_gather_totals(void)
{
    for (size_t i = 1; i < GATE_TOTALS; i++) {
        gate_totals[0] += gate_totals[i];
        gate_totals[i] = 0;
    }
}

void tally_start_quantum(uint32_t instructions)
{
    tally_gather_totals();
    uint64_t executed = tally_executed();
    gate_totals[0] = 4 * GIBIBYTE - instructions;
    tally_base = executed - gate_totals[0];
}

bool tally_is_collecting(void)
{
    return collecting;
}

void tally_set_collecting(bool collects)
{
    set_state(instrumenting, collects);
}

static const char *guest_string(uint64_t address)
{
    return memory_string_length(address) < 0 ? "" : (const char *)address;
}

void tally_obey(TallyRequest request, const char *name)
{
    if (request == REQUEST_DUMP || request == REQUEST_DUMP_AT)
        write_part(request == REQUEST_DUMP ? RECORD_PART_UNNAMED : RECORD_PART_NAMED, name);
    else if (request == REQUEST_ZERO)
        discard_part();
    else if (request == REQUEST_TOGGLE_COLLECT)
        set_state(instrumenting, !collecting);
    else
        set_state(request == REQUEST_START, collecting);
    has_own_parts = true;
    output_header()->region_owner = (RecordId){0};
}

uint64_t tally_answer_request(uint64_t address, uint64_t default_answer)
{
    uint64_t words[2] = {0};
    memory_read(words, address, sizeof words);
    if (words[0] == REQUEST_RUNNING_ON_VALGRIND)
        return 1;
    if (words[0] == REQUEST_SKIP_OBJECT && probe)
        probe->skip_object(guest_string(words[1]));
    if (words[0] < REQUEST_DUMP || words[0] > REQUEST_STOP)
        return default_answer;
    tally_obey(words[0], words[0] == REQUEST_DUMP_AT ? guest_string(words[1]) : "");
    return 0;
}
