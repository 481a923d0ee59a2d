// An ordinary CodSpeed suite: nothing here knows of tare.
import { withCodSpeed } from "@codspeed/tinybench-plugin";
import { Bench } from "tinybench";
import { countWords, mostFrequent } from "./words.js";

const text = Array.from({ length: 2000 }, (_, i) => `Word${(i * i) % 397}`).join(" ");
const counts = countWords(text);

// Many short runs tell tare more than a few long ones.
const bench = withCodSpeed(new Bench({ time: 100, warmupTime: 50 }));
bench.add("countWords", () => countWords(text));
bench.add("mostFrequent", () => mostFrequent(counts, 10));
await bench.run();
