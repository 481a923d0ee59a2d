// A program for bench/blame.py to slow down in many ways.
use std::collections::BTreeMap;
use std::hint::black_box;

struct Order {
    customer: String,
    cents: Vec<u32>,
}

#[inline(never)]
fn scan(text: &[u8]) -> u32 {
    text.iter()
        .fold(1u32, |hash, &byte| hash.wrapping_mul(31) ^ u32::from(byte))
}

#[inline(never)]
fn total(order: &Order) -> u32 {
    order.cents.iter().sum()
}

#[inline(never)]
fn invoice(orders: &[Order]) -> usize {
    let mut size = 0;
    for order in orders {
        size += total(order) as usize + order.customer.len();
    }
    size
}

#[inline]
fn with_tax(cents: u32) -> u32 {
    cents + cents / 5
}

#[inline(never)]
fn dearest(prices: &[u32]) -> u32 {
    let mut most = 0;
    for &price in prices {
        most = most.max(with_tax(price));
    }
    most
}

#[inline(never)]
fn count_stock(prices: &[u32]) -> usize {
    let mut stock = vec![0u32; 512];
    for &price in prices {
        stock[price as usize % 512] += 1;
    }
    black_box(&stock).len()
}

#[inline(never)]
fn label(number: usize) -> usize {
    black_box(number.to_string()).len()
}

fn main() {
    let text = vec![b'x'; 60_000];
    let prices: Vec<u32> = (0..2000).map(|index| index * 7 % 1999).collect();
    let orders: Vec<Order> = (0..100)
        .map(|index| Order {
            customer: format!("customer {index}"),
            cents: prices[..200].to_vec(),
        })
        .collect();
    black_box(BTreeMap::<u32, u32>::new());
    for _ in 0..20 {
        black_box(scan(black_box(&text)));
        black_box(invoice(black_box(&orders)));
        black_box(dearest(black_box(&prices)));
        black_box(count_stock(black_box(&prices)));
        black_box((0..50).map(label).sum::<usize>());
    }
}
