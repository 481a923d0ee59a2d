// The data in a page, as src/report/html*.c write it. It is private to the page and may change.

type Verdict =
    | "unchanged"
    | "improved"
    | "regressed"
    | "inconclusive"
    | "incomparable"
    | "added"
    | "removed"
    | "failed";

/** The block with the id "report". */
type PageData = {
    title: string;
    version: string;
    sides: Side[];
    diagnostics: { code: string; message: string }[];
} & (
    | { kind: "comparison" | "run"; verdict?: Verdict; benchmarks: Benchmark[] }
    | { kind: "profile"; profile: Profile }
    | { kind: "history"; history: Series[] }
);

interface Side {
    title: string;
    /** Unix seconds. */
    time: number;
    environment: Record<string, string>;
}

interface Benchmark {
    name: string;
    verdict: Verdict | null;
    /** It regressed, but is allowed to. */
    tolerated?: boolean;
    metrics: Metric[];
}

interface Metric {
    title: string;
    unit: string;
    baseUnit?: string;
    decides: boolean;
    base: number | null;
    head: number | null;
    judgement?: Judgement;
}

interface Judgement {
    verdict: Verdict;
    ratio: number | null;
    low: number | null;
    high: number | null;
    threshold: number;
    interval: string;
}

/** The block with the id "detail-N", for the benchmark of that index. */
interface Detail {
    failure: string | null;
    culprit?: { name: string; place: string; path: string; delta: string; column: string } | null;
    findings: string[];
    notes: string[];
    spreads: Spread[];
    profiles: Profile[];
}

interface Spread {
    title: string;
    unit: string;
    /** What was counted: "rounds" or "values". */
    noun: string;
    decides: boolean;
    base: Values | null;
    head: Values | null;
}

interface Values {
    count: number;
    median: number;
    /** Ascending, evenly spaced by rank, from the least to the greatest. */
    values: number[];
}

interface Profile {
    column: string;
    unit: string;
    /** If not, every cost of the base is 0. */
    paired: boolean;
    /** The first function caused the change. */
    hasCause: boolean;
    /** The stacks were estimated from calls. */
    estimated: boolean;
    /** The cost that one sample stands for, or 0 where costs are exact. */
    perSample: [base: number, head: number];
    /** Including those that there was no room for. */
    functionCount: number;
    functions: FunctionRow[];
    stacks: Stacks;
    listings: Listing[];
}

type FunctionRow = [
    name: string,
    place: string,
    baseSelf: number,
    headSelf: number,
    baseTotal: number,
    headTotal: number,
    baseCalls: number,
    headCalls: number,
    withinNoise: 0 | 1,
    /** Where `name` is shortened. */
    wholeName?: string,
];

/** A tree as parallel arrays. The root is first, and a frame comes after its caller. */
interface Stacks {
    /** How many places before each frame its caller is. */
    callers: number[];
    /** Indexes of Profile.functions; -1 for the root and for frames that stand for omitted ones. */
    functions: number[];
    /** Self costs. */
    base: number[];
    head: number[];
}

/** A function of `tare annotate --format json`. */
interface Listing {
    function: number;
    name: string;
    files: {
        file: string;
        /** The two sides' lines were paired without knowing the edit between them. */
        guessed: boolean;
        lines: {
            base_line: number | null;
            head_line: number | null;
            base: number;
            head: number;
            base_total: number;
            head_total: number;
            text: string | null;
        }[];
    }[];
    instructions?: {
        address: string;
        text: string;
        base: number | null;
        head: number | null;
        file: string | null;
        line: number | null;
    }[];
}

interface Series {
    name: string;
    metric: string;
    unit: string;
    decides: boolean;
    higher_is_better: boolean;
    environment: string;
    drift: number | null;
    points: HistoryPoint[];
}

interface HistoryPoint {
    run: number;
    commit: string | null;
    subject: string | null;
    time: number;
    value: number;
    /** The ratio of the level that starts here to the one before. */
    step: number | null;
}
