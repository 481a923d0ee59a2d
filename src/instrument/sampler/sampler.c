#include "instrument/sampler/sampler.h"

#include "format/perf_recording.h"
#include "instrument/sampler/event_rings.h"
#include "model/profile_copier.h"
#include "symbol/range_map.h"

#include <errno.h>

enum { NS_PER_SECOND = 1000000000 };
enum { CPU_COLUMN, SAMPLES_COLUMN };

// With more than this share of the samples lost, the profile may have missed whole phases.
static const double TOLERABLE_LOSS = 0.1;
// Runs differ in their interval by up to this share, so that they do not all look at a
// deterministic program at the same moments.
static const double INTERVAL_SPREAD = 0.2;

typedef struct {
    uint64_t time_ns; // 0 if it stands for time that could not be sampled
    float cpu_ns;
    StackId stack;
} Sample;

struct Sampler {
    char *root;
    unsigned frequency_hz;
    Diagnostics *diagnostics;
    Diagnostics *module_diagnostics; // apart from the caller's, as the thread adds to them
    Diagnostics *jit_diagnostics;    // of one run only, so that counts are counts of processes
    ModuleSet *modules;
    Profile *stacks; // of the samples, without costs
    GArray *samples;
    size_t runs;
    uint64_t lost;

    // Of the run under way, or NULL.
    JitFiles *jit_files;
    EventRings *rings;
    PerfEvents *events;
    PerfRecording *recording;
    GThread *thread;
};

static bool read_kernel_setting(const char *name, int64_t *value)
{
    g_autofree char *path = g_build_filename("/proc/sys/kernel", name, NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL))
        *value = g_ascii_strtoll(text, NULL, 10);
    return text != NULL;
}

static const char *cure_for(int cause)
{
    int64_t level = 0;
    if (!read_kernel_setting("perf_event_paranoid", &level))
        return "use a kernel that was built with CONFIG_PERF_EVENTS";
    if ((cause == EACCES || cause == EPERM) && level > 2)
        return "run `sudo sysctl kernel.perf_event_paranoid=2`";
    return "allow the perf_event_open system call: in a container, add `--cap-add PERFMON`; on "
           "the host, kernel.perf_event_paranoid must be at most 2";
}

bool sampler_available(Diagnostics *diagnostics)
{
    int cause = event_rings_probe();
    if (cause)
        diagnostics_warn(diagnostics, "sampling-forbidden", NULL, cure_for(cause),
                         "this machine does not allow sampling (%s), so times have no profile",
                         g_strerror(cause));
    return !cause;
}

Sampler *sampler_new(const char *root, unsigned frequency_hz, Diagnostics *diagnostics)
{
    Sampler *sampler = g_new0(Sampler, 1);
    sampler->root = g_strdup(root);
    sampler->frequency_hz = frequency_hz ? frequency_hz : SAMPLER_DEFAULT_HZ;
    sampler->diagnostics = diagnostics;
    sampler->module_diagnostics = diagnostics_new();
    sampler->jit_diagnostics = diagnostics_new();
    sampler->modules = module_set_new(root, sampler->module_diagnostics);
    sampler->stacks = profile_new();
    profile_add_column(sampler->stacks, "cpu", "ns");
    profile_add_column(sampler->stacks, "samples", "count");
    sampler->samples = g_array_new(false, false, sizeof(Sample));
    return sampler;
}

void sampler_set_frequency(Sampler *sampler, unsigned frequency_hz)
{
    sampler->frequency_hz = frequency_hz;
}

void sampler_prepare(Sampler *sampler, Command *command)
{
    sampler_finish(sampler);
    sampler->jit_files = jit_files_request(command, JIT_MAPS_AND_DUMPS);
}

static void add_record(const PerfRecord *record, void *recording)
{
    perf_recording_add(recording, record);
}

static void *keep_up(void *data)
{
    Sampler *sampler = data;
    for (bool is_running = true; is_running;) {
        is_running = event_rings_wait(sampler->rings);
        event_rings_drain(sampler->rings, add_record, sampler->recording);
        perf_recording_end_round(sampler->recording);
    }
    return NULL;
}

static uint64_t next_interval_ns(Sampler *sampler)
{
    double spread = sampler->runs++ ? g_random_double_range(-INTERVAL_SPREAD, INTERVAL_SPREAD) : 0;
    // The kernel lowers its limit on a machine where sampling is slow, and skips samples above it.
    int64_t limit_hz = INT64_MAX;
    read_kernel_setting("perf_event_max_sample_rate", &limit_hz);
    return (uint64_t)((1 + spread) * NS_PER_SECOND / CLAMP(limit_hz / 2, 1, sampler->frequency_hz));
}

bool sampler_attach(pid_t pid, void *data, GError **error)
{
    Sampler *sampler = data;
    g_assert(sampler->jit_files && !sampler->rings);
    jit_files_note_process(sampler->jit_files, pid);
    sampler->rings = event_rings_open(pid, next_interval_ns(sampler), error);
    if (!sampler->rings)
        return false;

    const struct perf_event_attr *attributes = event_rings_attributes(sampler->rings);
    sampler->events = perf_events_new();
    perf_events_add(sampler->events, cursor_over(attributes, sizeof *attributes), (Cursor){0});
    sampler->recording = perf_recording_new((PerfSetting){
        .events = sampler->events,
        .modules = sampler->modules,
        .jit_files = sampler->jit_files,
        .profile = sampler->stacks,
        .diagnostics =
            diagnostics_count(sampler->jit_diagnostics) ? NULL : sampler->jit_diagnostics,
        .is_live = true,
    });
    sampler->thread = g_thread_new("sampler", keep_up, sampler);
    return true;
}

static void keep_sample(const NamedSample *named, void *samples)
{
    Sample sample = {.time_ns = named->time, .stack = named->stack};
    g_array_append_val(samples, sample);
}

// Without the privilege to sample the kernel, its time is known only as what is left over.
static void add_kernel_time(Sampler *sampler, double sampled_ns)
{
    double left_ns = (double)event_rings_cpu_ns(sampler->rings) - sampled_ns;
    double sample_ns = event_rings_sample_ns(sampler->rings);
    if (!event_rings_attributes(sampler->rings)->exclude_kernel || sample_ns == 0)
        return;
    FunctionId kernel =
        profile_intern_function(sampler->stacks, (Function){"[kernel]", "[kernel]"});
    FrameId frame = profile_intern_frame(sampler->stacks, (Frame){.function = kernel});
    Sample sample = {0, (float)sample_ns,
                     profile_intern_stack(sampler->stacks, STACK_EMPTY, frame)};
    for (int64_t count = (int64_t)(left_ns / sample_ns); count > 0; count--)
        g_array_append_val(sampler->samples, sample);
}

// Samples are lost when tare is slow, whatever the program does, so the others stand in for them.
static void collect_samples(Sampler *sampler)
{
    size_t first = sampler->samples->len;
    PerfTally tally = perf_recording_finish(sampler->recording, keep_sample, sampler->samples);
    double cpu_ns = event_rings_sample_ns(sampler->rings) * (double)(tally.samples + tally.lost);
    for (size_t i = first; i < sampler->samples->len; i++)
        g_array_index(sampler->samples, Sample, i).cpu_ns = (float)(cpu_ns / (double)tally.samples);
    add_kernel_time(sampler, cpu_ns);
    sampler->lost += tally.lost;
}

void sampler_finish(Sampler *sampler)
{
    if (sampler->thread) {
        event_rings_stop(sampler->rings);
        g_thread_join(g_steal_pointer(&sampler->thread));
        collect_samples(sampler);
    }
    g_clear_pointer(&sampler->recording, perf_recording_free);
    g_clear_pointer(&sampler->events, perf_events_free);
    g_clear_pointer(&sampler->rings, event_rings_free);
    g_clear_pointer(&sampler->jit_files, jit_files_free);
}

static void report(const Sampler *sampler)
{
    double loss = (double)sampler->lost / (double)(sampler->lost + sampler->samples->len + 1);
    if (loss > TOLERABLE_LOSS)
        diagnostics_warn(
            sampler->diagnostics, "lost-samples", NULL,
            "raise kernel.perf_event_mlock_kb or `ulimit -l`, or use a quieter machine",
            "tare could not keep up with %.0f%% of the samples", 100 * loss);
    diagnostics_merge(sampler->diagnostics, sampler->module_diagnostics);
    diagnostics_merge(sampler->diagnostics, sampler->jit_diagnostics);
}

void sampler_free(Sampler *sampler)
{
    if (!sampler)
        return;
    sampler_finish(sampler);
    report(sampler);
    module_set_free(sampler->modules);
    diagnostics_free(sampler->module_diagnostics);
    diagnostics_free(sampler->jit_diagnostics);
    profile_free(sampler->stacks);
    g_array_unref(sampler->samples);
    g_free(sampler->root);
    g_free(sampler);
}

size_t sampler_sample_count(const Sampler *sampler)
{
    return sampler->samples->len;
}

typedef struct {
    double cpu_ns, squares;
    int64_t samples;
} StackCost;

static StackCost *sum_by_stack(const Sampler *sampler, const TimeWindow *windows, size_t count)
{
    g_autoptr(RangeMap) included = range_map_new();
    for (size_t i = 0; i < count; i++)
        range_map_add(included, windows[i].start_ns, windows[i].end_ns, i);
    StackCost *costs = g_new0(StackCost, profile_stack_count(sampler->stacks));
    for (size_t i = 0; i < sampler->samples->len; i++) {
        const Sample *sample = &g_array_index(sampler->samples, Sample, i);
        uint32_t window = 0;
        if (!windows || range_map_find(included, sample->time_ns, &window, NULL)) {
            costs[sample->stack].cpu_ns += sample->cpu_ns;
            costs[sample->stack].squares += (double)sample->cpu_ns * sample->cpu_ns;
            costs[sample->stack].samples++;
        }
    }
    return costs;
}

// Samples of unequal weight tell as much as this many equal ones: the effective sample size.
static int64_t effective_samples(const StackCost *costs, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += costs[i].cpu_ns;
        squares += costs[i].squares;
    }
    return cost_round(sum * sum / squares);
}

Profile *sampler_profile(const Sampler *sampler, const TimeWindow *windows, size_t window_count,
                         double repetitions)
{
    Profile *profile = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(profile, sampler->stacks, sampler->root);
    g_autofree StackCost *costs = sum_by_stack(sampler, windows, window_count);
    // One iteration may take a few nanoseconds, so what rounding drops is carried on.
    g_autofree double *carried = g_new0(double, profile_function_count(sampler->stacks));
    for (StackId stack = 1; stack < profile_stack_count(sampler->stacks); stack++) {
        if (!costs[stack].samples)
            continue;
        double *owed = &carried[profile_stack_function(sampler->stacks, stack)];
        *owed += costs[stack].cpu_ns / (repetitions > 0 ? repetitions : 1);
        int64_t cpu_ns = MAX(cost_round(*owed), 0);
        *owed -= (double)cpu_ns;

        StackId copy = profile_copier_stack(copier, stack);
        profile_add_cost(profile, copy, CPU_COLUMN, cpu_ns);
        profile_add_cost(profile, copy, SAMPLES_COLUMN, costs[stack].samples);
        profile_count_samples(profile, SAMPLES_COLUMN, costs[stack].samples);
    }
    profile_count_samples(profile, CPU_COLUMN,
                          effective_samples(costs, profile_stack_count(sampler->stacks)));
    return profile;
}
