// Has Vitest's workers run tare's plan in place of tinybench's loop. See plugin.h.
//
// A task does not know the suites around it, so its id is its file and its place among that file's
// tasks. A listing gives each task its line of the report as its time, by which tare finds its name
// in Vitest's own results.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const v8 = require('node:v8');
const { createRequire, syncBuiltinESMExports } = require('node:module');
const { pathToFileURL } = require('node:url');

const plan = JSON.parse(fs.readFileSync(process.env.TARE_PLAN, 'utf8'));
// V8 has compiled most code for good after this many windows' time. Of the measured ones the least
// is taken, since any may hold a compilation or a full collection.
const WARM_UP_WINDOWS = 8;
const MOST_WARM_UPS = 12;
const MEASURED_WINDOWS = 3;
const LONG_WINDOW_NS = 2e8;
const LONGEST_WAIT_NS = 2e9;
// Otherwise what is compiled when depends on the turns that threads get.
const COMPILE_AT_ONCE = '--no-concurrent-recompilation';

const now = () => Number(process.hrtime.bigint());
const report = (facts) => fs.appendFileSync(plan.report, JSON.stringify(facts) + '\n');

function repeat(task, body, count) {
    for (let i = 0; i < count; i++) body.call(task);
}

async function repeatAwaiting(task, body, count) {
    for (let i = 0; i < count; i++) await body.call(task);
}

let stopwatch;

// Once the loops have called many functions, V8 inlines none into them, and so cannot drop one
// whose result is unused.
async function prepare() {
    const addon = { exports: {} };
    process.dlopen(addon, process.env.TARE_STOPWATCH_LIBRARY);
    stopwatch = addon.exports;
    for (let i = 0; i < 8; i++) {
        repeat(null, new Function(`return ${i}`), 4000);
        await repeatAwaiting(null, new Function(`return ${i}`), 10);
    }
}

async function runWindow(task, isAsync, count) {
    stopwatch.open();
    const start = now();
    stopwatch.resume();
    try {
        if (isAsync) await repeatAwaiting(task, task.fn, count);
        else repeat(task, task.fn, count);
    } finally {
        stopwatch.pause();
    }
    return { ns: now() - start, count };
}

// What the heap has grown by, and what was collected meanwhile.
async function heapGrowth(run) {
    const profiler = new v8.GCProfiler();
    profiler.start();
    let bytes = -v8.getHeapStatistics().used_heap_size;
    await run();
    bytes += v8.getHeapStatistics().used_heap_size;
    for (const { beforeGC, afterGC } of profiler.stop().statistics)
        bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
    return bytes;
}

// Asking takes some bytes too, so an empty loop's are left out.
async function weigh(loop, task, count) {
    const least = async (iterations) => {
        let bytes = Infinity;
        for (let i = 0; i < MEASURED_WINDOWS; i++)
            bytes = Math.min(bytes, await heapGrowth(() => loop(task, task.fn, iterations)));
        return bytes;
    };
    const empty = await least(0);
    return Math.max(0, Math.round(((await least(count)) - empty) / count));
}

function meet(paths) {
    fs.rmSync(paths[0], { force: true });
    const end = now() + LONGEST_WAIT_NS;
    const never = new Int32Array(new SharedArrayBuffer(4));
    while (paths.some((file) => fs.existsSync(file)) && now() < end) Atomics.wait(never, 0, 0, 0.5);
}

// Under the engine, each batch that is cheaper than all before shows that V8 is still compiling.
async function warmUp(runBatch, leastNs) {
    const latestEnd = now() + MOST_WARM_UPS * leastNs;
    let cheapest = Infinity;
    for (let end = now() + leastNs; now() < Math.min(end, latestEnd); ) {
        const before = now();
        await runBatch();
        const ns = now() - before;
        if (process.env.TARE_WRAPPER && ns < 0.99 * cheapest) end = now() + leastNs;
        cheapest = Math.min(cheapest, ns);
    }
}

async function measure(task, count, meeting) {
    await task.bench.setup(task, 'warmup');
    const start = now();
    const first = task.fn.call(task);
    const isAsync = typeof first?.then === 'function';
    await first;
    const isLong = plan.window_ns >= LONG_WINDOW_NS;
    const loop = isAsync ? repeatAwaiting : repeat;
    if (plan.is_first) {
        const warmUpNs = Math.min(plan.window_ns * WARM_UP_WINDOWS, LONG_WINDOW_NS) / 2;
        while (now() - start < warmUpNs) {
            const before = now();
            await loop(task, task.fn, count);
            if (now() - before < plan.window_ns / 8) count *= 2;
        }
    } else {
        // By time, since a batch that was sized on cold code is short once that is compiled.
        const warmUpNs = Math.min(plan.window_ns * WARM_UP_WINDOWS, LONG_WINDOW_NS);
        await warmUp(() => loop(task, task.fn, count), warmUpNs);
    }
    stopwatch.expect();
    await task.bench.teardown(task, 'warmup');

    await task.bench.setup(task, 'run');
    if (meeting) meet(meeting);
    const windows = [];
    for (let i = 0; i < (isLong || plan.is_first ? 1 : MEASURED_WINDOWS); i++) {
        const { ns } = await runWindow(task, isAsync, count);
        windows.push({ ns, index: stopwatch.close(count) });
    }
    const bytes = plan.weighs && !plan.is_first ? await weigh(loop, task, count) : 0;
    await task.bench.teardown(task, 'run');
    return { window: windows.sort((a, b) => a.ns - b.ns)[0].index, bytes };
}

const taskCounts = new Map();

function nextId() {
    const state = globalThis.__vitest_worker__;
    const file = `${state.config.name ?? ''}:${path.relative(process.env.TARE_ROOT, state.filepath)}`;
    taskCounts.set(file, (taskCounts.get(file) ?? 0) + 1);
    return `${file}:${taskCounts.get(file)}`;
}

async function run() {
    const id = nextId();
    const mark = Math.floor(Math.random() * 2 ** 48) + 1;
    if (!plan.orders) {
        report({ id, mark });
    } else if (plan.orders[id]) {
        try {
            if (!stopwatch) await prepare();
            report({ id, ...(await measure(this, plan.orders[id], plan.meetings[id])) });
        } catch (error) {
            report({ id, failure: `it failed: ${error?.stack ?? error}` });
        }
    }
    const result = { samples: [mark], min: mark, totalTime: 1, hz: 1 };
    for (const key of ['max', 'mean', 'period', 'p75', 'p99', 'p995', 'p999']) result[key] = mark;
    this.setResult(result);
    this.dispatchEvent(Object.assign(new Event('complete'), { task: this }));
    return this;
}

// Vitest's own process takes most of a start, and is not measured. The loader's variables are renamed
// as counter/record.h asks.
function wrapWorkers([execPath, ...words]) {
    const childProcess = require('node:child_process');
    const { fork } = childProcess;
    childProcess.fork = (file, args, options) => {
        const entries = Object.entries(options.env ?? process.env);
        const env = Object.fromEntries(entries.map(([k, v]) => [k.replace(/^LD_/, 'TARE_GUEST_LD_'), v]));
        const execArgv = [...words, process.execPath, COMPILE_AT_ONCE, ...(options.execArgv ?? [])];
        return fork(file, args, { ...options, env, execPath, execArgv });
    };
    syncBuiltinESMExports();
    // It has been asked for names too, but tare tidies up only after processes that it has counted.
    const logs = fs.readdirSync('.').filter((name) => name.endsWith(`-${process.pid}-v8.log`));
    for (const file of [`/tmp/perf-${process.pid}.map`, ...logs]) fs.rmSync(file, { force: true });
}

// The first process is Vitest's own, from which its copy of tinybench can be found.
if (process.env.TARE_TINYBENCH) {
    import(process.env.TARE_TINYBENCH).then(({ Task }) => {
        Task.prototype.warmup = async () => {};
        Task.prototype.run = run;
    });
} else if (/^vitest(\.mjs)?$/.test(path.basename(process.argv[1] ?? ''))) {
    const common = createRequire(fs.realpathSync(process.argv[1])).resolve('tinybench');
    process.env.TARE_TINYBENCH = pathToFileURL(common.replace(/\.cjs$/, '.js')).href;
    process.env.TARE_ROOT = process.cwd();
    if (process.env.TARE_WRAPPER) wrapWorkers(process.env.TARE_WRAPPER.split('\n'));
}
