function isSeparator(character) {
  return character === " ";
}

export function countWords(text) {
  let count = 0;
  for (let i = 0; i < text.length; i++) {
    if (!isSeparator(text[i]) && (i === 0 || isSeparator(text[i - 1]))) count++;
  }
  return count;
}

export function checksum(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) >>> 0;
  return sum;
}
