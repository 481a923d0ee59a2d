// Finds the most frequent words of a text.

function splitWords(text) {
  return text.toLowerCase().match(/[\p{L}\p{N}']+/gu) ?? [];
}

export function countWords(text) {
  const counts = new Map();
  for (const word of splitWords(text)) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}

export function mostFrequent(counts, limit) {
  return [...counts].sort((one, other) => other[1] - one[1]).slice(0, limit);
}
