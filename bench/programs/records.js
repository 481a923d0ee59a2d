// An ordinary mix for a JavaScript engine: objects, strings, a map, sorting and JSON.
const words = Array.from({ length: 5000 }, (_, i) => ((i * 7919) % 10007).toString(36));
let checksum = 0;
for (let round = 0; round < 40; round++) {
  const records = words.map((word, i) => ({ word, size: (i * round) % 97, tags: [i % 7] }));
  const sizes = new Map();
  for (const { word, size } of JSON.parse(JSON.stringify(records))) {
    sizes.set(word[0], (sizes.get(word[0]) ?? 0) + size);
  }
  records.sort((a, b) => a.size - b.size || (a.word < b.word ? -1 : 1));
  checksum = (checksum * 31 + sizes.size + records[round].word.length) % 1000003;
}
console.log(checksum);
