// The data in a page, as src/report/html*.c write it. It is private to the page and may change.

type Verdict =
    | "unchanged"
    | "improved"
    | "regressed"
    | "inconclusive"
    | "incomparable"
    | "added"
    | "removed"
    | "over its limit"
    | "failed";

/** The block with the id "report". */
type PageData = {
    title: string;
    version: string;
    sides: Side[];
    diagnostics: { code: string; message: string }[];
} & (
    | {
          kind: "comparison" | "run";
          verdict?: Verdict;
          benchmarks: Benchmark[];
          summaries: Summary[];
          rankings: Ranking[];
      }
    | { kind: "profile"; profiles: Profile[] }
    | { kind: "history"; history: Series[] }
);

interface Side {
    title: string;
    /** Unix seconds. */
    time: number;
    environment: Record<string, string>;
}

/** Of one side against the base. */
interface Summary {
    side: string;
    tally: string;
    remarks: string[];
}

interface Ranking {
    title: string;
    ofSides: boolean;
    placings: {
        rank: number;
        name: string;
        value: string;
        behind: string | null;
        interval: string | null;
        judgement: Judgement;
    }[];
}

interface Benchmark {
    name: string;
    /** Which side it is of, where more than one is judged. */
    side?: string;
    verdict: Verdict | null;
    /** It regressed, but is allowed to. */
    tolerated?: boolean;
    metrics: Metric[];
}

/** Its texts are those of the terminal's table. */
interface Metric {
    title: string;
    decides: boolean;
    value: number | null;
    base?: string | null;
    head?: string | null;
    change?: string | null;
    interval?: string | null;
    verdict?: string | null;
    /** A class of the style sheet. */
    tone?: string;
    judgement?: Judgement;
}

interface Judgement {
    ratio: number | null;
    low: number | null;
    high: number | null;
    threshold: number;
}

/** The block with the id "detail-N", for the benchmark of that index. */
interface Detail {
    headline?: string | null;
    failure: string | null;
    explanation?: Explanation | null;
    findings: string[];
    notes: string[];
    spreads: Spread[];
    profiles: Profile[];
}

interface Explanation {
    column: string;
    rows: {
        amount: string;
        tone: string;
        ownChange: string | null;
        name: string;
        isPart: boolean;
        place: string | null;
        cause: string | null;
        calls: string | null;
    }[];
    sentences: string[];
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
    title: string;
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
    /** The side whose instructions ran but were not kept. */
    not_kept?: string;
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
    /** Each comes before the point of that index. */
    failures?: (Omit<HistoryPoint, "value" | "step"> & { before: number; error: string })[];
}

interface HistoryPoint {
    run: number;
    commit: string | null;
    subject: string | null;
    time: number;
    /** NaN for a run that failed, which has an error. */
    value: number;
    error?: string;
    /** The ratio of the level that starts here to the one before. */
    step: number | null;
}
