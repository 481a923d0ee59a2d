use criterion::{criterion_group, criterion_main, Criterion};
use std::hint::black_box;

fn benchmarks(criterion: &mut Criterion) {
    let text = "weigh the jar before the jam ".repeat(200);
    criterion.bench_function("count_words", |bencher| {
        bencher.iter(|| words::count_words(black_box(&text)))
    });
    criterion.bench_function("checksum", |bencher| {
        bencher.iter(|| words::checksum(black_box(&text)))
    });
}

criterion_group!(group, benchmarks);
criterion_main!(group);
