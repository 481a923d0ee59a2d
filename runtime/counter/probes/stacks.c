#include "probes/stacks.h"

#include "core/model.h"
#include "probes/modules.h"
#include "probes/prune.h"
#include "probes/questions.h"
#include "probes/returns.h"
#include "probes/tree_output.h"

// From the probe's register, when it holds a NodeId.
#define FIELD(name) ((int32_t)(low_address(tree_nodes) + offsetof(Node, name)))

uint32_t stacks_copy;

static Increment latest_increment;
static Place *leaf_call; // while its leaf is copied

static int32_t offset_of_slot(uint32_t slot)
{
    return slot * sizeof(uint64_t);
}

static uint32_t add_slot(Sheet *sheet, Slot slot)
{
    // Every live array of the sheet may have to grow.
    if (counts_need_settling())
        counts_settle();
    uint32_t capacity = sheet->capacity, index = sheet_add_slot(sheet, slot);
    counts_follow_sheet(sheet, capacity);
    return index;
}

static void emit_increment(const Block *block, Increment increment, uint8_t more_ticks)
{
    Slot slot = {cache_block_index(block), 0, increment.instructions, true,
                 .more_ticks = more_ticks};
    int32_t offset = offset_of_slot(add_slot(sheet_at(block->address), slot));
    (model ? emit_probe_long_increment : emit_probe_increment)(offset, increment.freedom);
}

static void emit_block(const Block *block, unsigned instructions, Freedom freedom)
{
    places_note_block(block);
    latest_increment = (Increment){low_address(emit_cursor), instructions, freedom};
    emit_increment(block, latest_increment, 0);
}

Increment stacks_latest_increment(void)
{
    return latest_increment;
}

void stacks_recount(const Block *block, Increment increment, uint8_t more_ticks)
{
    uint8_t *cursor = emit_cursor;
    emit_cursor = (uint8_t *)(uint64_t)increment.start;
    emit_increment(block, increment, more_ticks);
    emit_cursor = cursor;
}

int32_t stacks_place_event(const Block *block, uint64_t address, RecordEvent event)
{
    const Place *place = leaf_call ? place_in_copy(address, leaf_call) : place_at(address);
    Slot slot = {low_address(place), .weight = 1, .event = event};
    return offset_of_slot(add_slot(leaf_call ? place->sheet : sheet_at(block->address), slot));
}

static int32_t place_cost(const Block *block, uint64_t address)
{
    return stacks_place_event(block, address, RECORD_INSTRUCTIONS);
}

static Place *site_of(Transfer transfer)
{
    Place *site = place_at(transfer.address);
    site->length = transfer.length;
    site->is_computed = transfer.is_computed;
    site->switches_stack = transfer.switches_stack;
    return site;
}

static Exit *ask(Question question, uint32_t subject, uint64_t target)
{
    return cache_new_exit(EXIT_PROBE, target, subject | question);
}

// The answer to `question` has the same effect as the code before this.
static void end_question(Exit *question)
{
    question->patch = (uint64_t)emit_cursor;
}

// With a link in the register, makes one of its ends the running context.
static void emit_enter(int32_t counters, Exit *question)
{
    emit_probe_load(counters);
    emit_probe_publish();
    end_question(question);
}

static Place *function_jumped_to(Transfer edge)
{
    if (!edge.address || modules_same_function(edge.address, edge.target))
        return NULL;
    return place_starting_at(edge.target);
}

static bool marks_edge(uint64_t within, Transfer edge)
{
    return sheet_at(within) != sheet_at(edge.target) || function_jumped_to(edge);
}

static void emit_edge(uint64_t within, Transfer edge, Freedom freedom)
{
    Place *function = function_jumped_to(edge);
    uint64_t site = low_address(function ? site_of(edge) : &place_crossing);
    uint32_t target = function ? low_address(function) : low_address(sheet_at(edge.target));
    int32_t offset = offset_of_slot(add_slot(sheet_at(within), (Slot){0}));
    Exit *question = ask(QUESTION_EDGE, offset, site << 32 | target);
    emit_probe_load(offset);
    emit_probe_expect(FIELD(target), target, question, freedom);
    if (function)
        emit_probe_increment(FIELD(calls), freedom);
    emit_enter(FIELD(counters), question);
}

static void emit_departure(Transfer departure)
{
    Place *site = site_of(departure);
    site->link_offset = site->link_offset ?: offset_of_slot(add_slot(site->sheet, (Slot){0}));
    emit_store_constant(&gate_site, site);
}

static void emit_call_site(Transfer call)
{
    emit_departure(call);
    emit_probe_load(place_at(call.address)->link_offset);
}

static void emit_call_entry(uint64_t address, Freedom freedom)
{
    uint32_t function = low_address(place_function(address));
    Exit *question = ask(QUESTION_CALL, function, address);
    emit_probe_expect(FIELD(target), function, question, freedom);
    emit_probe_increment(FIELD(calls), freedom);
    emit_probe_store_shadow(0);
    emit_enter(FIELD(counters), question);
}

static void emit_after_call(Transfer call, Freedom freedom)
{
    uint32_t site = low_address(place_at(call.address));
    Exit *question = ask(QUESTION_RETURN, site, call.address + call.length);
    emit_probe_load_shadow(-(int)sizeof(uint64_t));
    emit_probe_expect(FIELD(site), site, question, freedom);
    emit_enter(FIELD(from_counters), question);
}

static void begin_leaf(Transfer call)
{
    leaf_call = site_of(call);
    leaf_call->callee = place_function(call.target);
}

static void end_leaf(const Block *leaf, unsigned instructions, Freedom freedom)
{
    Slot slot = {cache_block_index(leaf), 0, instructions, true, .call = low_address(leaf_call)};
    emit_probe_increment(offset_of_slot(add_slot(leaf_call->sheet, slot)), freedom);
    leaf_call = NULL;
}

static void enter_leaf(uint64_t call, uint64_t sp)
{
    Place *site = place_at(call);
    gate_site = low_address(site);
    Node *link = tree_call(counts_current(), site, site->callee);
    counts_wake_call(link);
    returns_leave_link(sp, link);
    counts_follow(link);
}

void stacks_emit_before_model(uint64_t address)
{
    if (leaf_call)
        emit_store_constant(&stacks_copy, place_in_copy(address, leaf_call));
}

void stacks_emit_after_model(void)
{
    if (leaf_call)
        emit_store_constant(&stacks_copy, NULL);
}

// Without a table of functions, a computed jump is taken for a step of an interpreter.
static void emit_jump_entry(uint64_t address, Freedom freedom)
{
    Sheet *sheet = sheet_at(address);
    Place *function = sheet->is_function ? place_starting_at(address) : NULL;
    if (!function) {
        Exit *question = ask(QUESTION_JUMP, low_address(sheet), address);
        emit_probe_expect(offsetof(CountsHeader, sheet), low_address(sheet), question, freedom);
        end_question(question);
        return;
    }
    Exit *question = ask(QUESTION_TAIL_CALL, low_address(function), address);
    emit_probe_load_at(&gate_site, offsetof(Place, link_offset));
    emit_probe_expect(FIELD(target), low_address(function), question, freedom);
    emit_probe_increment(FIELD(calls), freedom);
    emit_enter(FIELD(counters), question);
}

static void emit_entry(uint64_t address, EntryKind kind, Freedom freedom)
{
    if (kind == ENTRY_CALL) {
        emit_call_entry(address, freedom);
    } else if (kind == ENTRY_JUMP) {
        emit_jump_entry(address, freedom);
    } else {
        Exit *question = ask(QUESTION_RETURN, 0, address);
        emit_jump(ALWAYS, question);
        end_question(question);
    }
}

static void write_part(void)
{
    prune_for_writing();
    tree_output_write();
    tree_is_crowded = false;
}

static void discard_part(void)
{
    counts_settle();
    counts_clear_kept();
    tree_is_crowded = false;
    modules_discard();
}

static void forget_blocks(void)
{
    write_part();
    places_forget_slots();
    counts_settle();
}

static __attribute__((noinline)) void add_elsewhere(const Place *place, uint32_t slot,
                                                    int64_t amount)
{
    Node *running = counts_current();
    questions_move_to(place->at.address);
    gate_probe_value[slot] += amount;
    counts_set_current(running);
}

static __attribute__((noinline)) uint32_t add_event_slot(Place *place, RecordEvent event,
                                                         unsigned system_call)
{
    Slot slot = {low_address(place), .weight = 1, .event = event, .system_call = system_call,
                 .previous = place->cost_slot};
    return place->cost_slot = add_slot(place->sheet, slot);
}

static uint32_t event_slot_of(Place *place, RecordEvent event, unsigned system_call)
{
    const Slot *slots = place->sheet->slots;
    uint32_t slot = place->cost_slot;
    while (slot && (slots[slot].event != event || slots[slot].system_call != system_call))
        slot = slots[slot].previous;
    return slot ?: add_event_slot(place, event, system_call);
}

void stacks_add_event(Place *place, RecordEvent event, unsigned system_call, int64_t amount)
{
    Place *copy = (Place *)(uint64_t)stacks_copy;
    place = copy && copy->at.address == place->at.address ? copy : place;
    uint32_t slot = event_slot_of(place, event, system_call);
    if (((const CountsHeader *)gate_probe_value)->sheet == low_address(place->sheet))
        gate_probe_value[slot] += amount;
    else
        add_elsewhere(place, slot, amount);
}

static Place *open_account(Account *account, uint64_t address)
{
    if (!account->place) {
        Place *place = place_at(address);
        *account = (Account){low_address(place), low_address(place->sheet)};
    }
    return (Place *)(uint64_t)account->place;
}

void stacks_charge_rarely(Account *account, uint64_t address, RecordEvent event, int64_t amount)
{
    Place *place = open_account(account, address);
    if (stacks_is_running_in(account)) {
        account->event_slot = event_slot_of(place, event, 0);
        account->event = event;
    }
    stacks_add_event(place, event, 0, amount);
}

void stacks_add_rare_miss(Account *account, uint64_t address, RecordEvent miss, RecordEvent cost,
                          int64_t ticks)
{
    Place *place = open_account(account, address);
    if (!account->miss_slot) {
        account->miss_slot = add_event_slot(place, miss, 0);
        add_event_slot(place, cost, 0);
    }
    stacks_add_event(place, miss, 0, 1);
    stacks_add_event(place, cost, 0, ticks);
}

static void add_cost(uint64_t address, int64_t instructions)
{
    stacks_add_event(place_at(address), RECORD_INSTRUCTIONS, 0, instructions);
}

static void start(uint64_t function)
{
    Node *link = tree_start(place_function(function));
    counts_wake_call(link);
    counts_follow(link);
}

static void begin_thread(uint64_t address)
{
    CodeRange function = modules_function_around(address);
    start(sheet_at(address)->is_function ? function.start : address);
}

static void begin_handler(uint64_t handler, uint64_t frame)
{
    returns_leave_link(frame, counts_current());
    start(handler);
}

static void end_handler(uint64_t frame)
{
    Node *context = node_at(returns_link_at(frame)->to);
    if (context > TREE_ROOT)
        counts_set_current(context);
}

static ProbeState suspend(void)
{
    counts_current()->suspended++;
    return counts_current_id();
}

static void release(ProbeState state)
{
    node_at(state)->suspended -= state != 0;
}

static void continue_from(ProbeState state)
{
    counts_set_current(state ? node_at(state) : TREE_ROOT);
    release(state);
}

const Probe *stacks_probe(uint64_t (*clock)(void))
{
    static const Probe STACKS = {
        .emit_block = emit_block,
        .place_cost = place_cost,
        .marks_edge = marks_edge,
        .emit_edge = emit_edge,
        .emit_call = emit_call_site,
        .emit_after_call = emit_after_call,
        .begin_leaf = begin_leaf,
        .end_leaf = end_leaf,
        .emit_departure = emit_departure,
        .emit_entry = emit_entry,
        .has_room = places_have_room,
        .forget_blocks = forget_blocks,
        .answer_quickly = questions_answer_quickly,
        .answer = questions_answer,
        .resume = questions_move_to,
        .enter_leaf = enter_leaf,
        .add_cost = add_cost,
        .begin_thread = begin_thread,
        .begin_handler = begin_handler,
        .end_handler = end_handler,
        .suspend = suspend,
        .continue_from = continue_from,
        .release = release,
        .begin_record = modules_begin_record,
        .set_counting = counts_set_keeping,
        .skip_object = modules_skip_path,
        .write_part = write_part,
        .commit_part = modules_commit,
        .discard_part = discard_part,
    };
    places_init(clock);
    tree_init();
    counts_init();
    gate_site = low_address(&place_kernel);
    return &STACKS;
}
