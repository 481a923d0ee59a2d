// A program for bench/blame.py to slow down in many ways.
const numbers = Array.from({ length: 2000 }, (_, index) => index);
let sink = 0;

function scan() {
    for (let step = 0; step < 100000; step++) sink = (sink * 31 + step) % 1009;
}

function checksum(length) {
    for (let step = 0; step < length; step++) sink = (sink * 33 + step) % 1013;
}

function store() {
    checksum(30000);
    sink++;
}

function firstPrice(prices) {
    return prices[0];
}

function checkOut() {
    for (let step = 0; step < 500; step++) sink += firstPrice(numbers);
}

function lookUpAll() {
    const known = new Set(numbers);
    for (const number of numbers) sink += known.has(number);
}

for (let round = 0; round < 60; round++) {
    scan();
    store();
    checkOut();
    lookUpAll();
}
