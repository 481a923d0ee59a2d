// Optimised and deoptimised code, garbage, a regular expression, timers and the thread pool.
const { readFile } = require("node:fs/promises");

function checksum(items) {
  let sum = 0;
  for (const item of items) sum = (sum * 31 + item.value) % 1000003;
  return sum;
}

let total = 0;
for (let round = 0; round < 60; round++) {
  const items = Array.from({ length: 3000 }, (_, i) =>
    round < 40 ? { value: i } : { round, value: i + 0.5 },
  );
  total += checksum(items) + JSON.stringify(items.slice(0, 50)).match(/\d+/g).length;
}
setTimeout(async () => console.log(total, (await readFile(__filename)).length), 5);
