use criterion::{criterion_group, criterion_main, BatchSize, Criterion};
use demo::*;
use std::time::{Duration, Instant};

fn all(c: &mut Criterion) {
    c.bench_function("planted", |b| b.iter(planted_work));
    let mut group = c.benchmark_group("group (a+b)");
    group.sample_size(500).measurement_time(Duration::from_secs(60));
    group.bench_function("steady", |b| {
        prepare_input();
        b.iter(steady_work)
    });
    group.bench_function("paused", |b| {
        b.iter_batched_ref(prepare_input, |_| drop(steady_work()), BatchSize::SmallInput)
    });
    group.bench_function("form/clock", |b| b.iter(read_clock));
    group.bench_function("form/inlined clock", |b| b.iter(|| (Instant::now(), steady_work())));
    group.bench_function("form/custom", |b| {
        b.iter_custom(|count| {
            (0..count).for_each(|_| drop(prepare_input()));
            let start = Instant::now();
            (0..count).for_each(|_| drop(steady_work()));
            start.elapsed()
        })
    });
    group.finish();
    c.bench_function("failing", |b| b.iter(|| assert!(!BROKEN, "no input today")));
    c.bench_function("crashing", |b| b.iter(|| BROKEN.then(std::process::abort)));
}

criterion_group!(benches, all);
criterion_main!(benches);
