import { bench } from "vitest";
import { checksum, countWords } from "./words.js";

const text = "weigh the jar before the jam ".repeat(200);
export let kept = 0;

bench("countWords", () => {
  kept = countWords(text);
});

bench("checksum", () => {
  kept = checksum(text);
});
