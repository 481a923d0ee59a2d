// What the Rust projects measure. Tests rewrite these constants.
const STEPS: usize = 1000;
const PREPARATION: usize = 5000;
pub const BROKEN: bool = false;

macro_rules! spin {
    ($count:expr) => {
        for _ in 0..$count {
            unsafe { std::arch::asm!("nop") }
        }
    };
}

#[inline(never)]
pub fn planted_work() {
    spin!(STEPS);
}

#[inline(never)]
pub fn steady_work() -> Vec<u8> {
    spin!(700);
    Vec::with_capacity(48)
}

#[inline(never)]
pub fn prepare_input() -> Vec<u8> {
    spin!(PREPARATION);
    Vec::with_capacity(PREPARATION)
}

#[inline(never)]
pub fn read_clock() -> std::time::Duration {
    let start = std::time::Instant::now();
    spin!(700);
    start.elapsed()
}
