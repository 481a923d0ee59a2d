// Threads, channels, randomly seeded hash maps and an unwinding panic.
use std::collections::HashMap;
use std::sync::mpsc;
use std::{panic, thread};

fn main() {
    let (sender, receiver) = mpsc::channel();
    for worker in 0..3u64 {
        let sender = sender.clone();
        thread::spawn(move || {
            let squares: HashMap<u64, u64> = (0..5000).map(|i| (i * i % 1009, worker)).collect();
            sender.send(squares.len()).unwrap();
        });
    }
    drop(sender);
    panic::set_hook(Box::new(|_| {}));
    let caught = panic::catch_unwind(|| panic!("expected")).is_err();
    println!("{} {}", receiver.iter().sum::<usize>(), caught);
}
