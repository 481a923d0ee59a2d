#![feature(test)]
extern crate test;
use demo::*;
use test::Bencher;

#[bench]
fn planted(b: &mut Bencher) {
    b.iter(planted_work)
}

mod group {
    use super::*;

    #[bench]
    fn steady(b: &mut Bencher) {
        prepare_input();
        b.iter(steady_work)
    }

    #[bench]
    fn form_clock(b: &mut Bencher) {
        read_clock();
        b.iter(read_clock)
    }

    #[bench]
    fn slow(b: &mut Bencher) {
        b.iter(|| (0..1000).for_each(|_| drop(steady_work())))
    }
}

#[bench]
#[ignore]
fn ignored(_: &mut Bencher) {
    panic!("an ignored benchmark ran")
}

#[bench]
fn failing(b: &mut Bencher) {
    b.iter(|| ());
    assert!(!BROKEN, "no input today");
}

#[bench]
fn crashing(b: &mut Bencher) {
    b.iter(|| BROKEN.then(std::process::abort))
}
