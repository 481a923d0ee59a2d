// The frames of a flame graph, from the callers down or from the callees up. A frame's children are
// found only when they are asked for, so a large profile costs little more than what is on screen.

// An estimate of stacks can misplace about this share of all cost.
const ESTIMATE_ERROR = 2e-4;

export class CallTree {
    /** @param {Profile} profile */
    constructor(profile) {
        const { callers, functions, base, head } = profile.stacks;
        this.profile = profile;
        this.functions = functions;
        this.callers = Int32Array.from(callers, (distance, stack) => stack - distance);
        this.baseTotals = Float64Array.from(base);
        this.headTotals = Float64Array.from(head);
        // Linked lists of children, which end in 0: the root is nobody's child.
        this.firstChild = new Int32Array(callers.length);
        this.nextSibling = new Int32Array(callers.length);
        for (let stack = callers.length - 1; stack > 0; stack--) {
            const caller = this.callers[stack];
            this.baseTotals[caller] += this.baseTotals[stack];
            this.headTotals[caller] += this.headTotals[stack];
            this.nextSibling[stack] = this.firstChild[caller];
            this.firstChild[caller] = stack;
        }
    }

    /** @param {boolean} inverted */
    root(inverted) {
        const root = new Frame(this, null, -1, inverted);
        root.base = this.baseTotals[0];
        root.head = this.headTotals[0];
        const { base, head } = this.profile.stacks;
        for (let stack = 1; inverted && stack < base.length; stack++) {
            if (base[stack] || head[stack]) root.paths.push(stack, stack);
        }
        return root;
    }

    /**
     * The stack of a chosen function that changed most or else costs most; 0 if there is none.
     * @param {boolean[]} chosen by function
     */
    mostTelling(chosen) {
        let best = 0;
        let most = [0, 0];
        for (let stack = 1; stack < this.callers.length; stack++) {
            if (!chosen[this.functions[stack]]) continue;
            const [base, head] = [this.baseTotals[stack], this.headTotals[stack]];
            const change = Math.abs(head - base);
            if (change > most[0] || (change === most[0] && head > most[1]))
                [best, most] = [stack, [change, head]];
        }
        return best;
    }

    /**
     * The cost of the stacks that pass through a chosen function, each counted once.
     * @param {boolean[]} chosen by function
     */
    costUnder(chosen) {
        const inside = new Uint8Array(this.callers.length);
        const cost = { base: 0, head: 0 };
        for (let stack = 1; stack < inside.length; stack++) {
            inside[stack] = inside[this.callers[stack]];
            if (inside[stack] || !chosen[this.functions[stack]]) continue;
            inside[stack] = 1;
            cost.base += this.baseTotals[stack];
            cost.head += this.headTotals[stack];
        }
        return cost;
    }
}

export class Frame {
    base = 0;
    head = 0;
    /** From the callers down: the stack that it is. */
    stack = 0;
    /**
     * From the callees up: pairs of a stack with self cost and its next caller still to be placed.
     * @type {number[]}
     */
    paths = [];
    /** @type {Frame[] | null} */
    #children = null;

    /**
     * @param {CallTree} tree @param {Frame | null} parent
     * @param {number} index of its function, or -1 @param {boolean} inverted
     */
    constructor(tree, parent, index, inverted) {
        this.tree = tree;
        this.parent = parent;
        this.index = index;
        this.inverted = inverted;
    }

    /** Both sides count, so that what is gone shows as well as what is new. */
    get weight() {
        return Math.max(this.base, 0) + Math.max(this.head, 0);
    }

    get name() {
        return (
            this.tree.profile.functions[this.index]?.[0] ?? (this.parent ? "(small calls)" : "all")
        );
    }

    get place() {
        return this.tree.profile.functions[this.index]?.[1] ?? "";
    }

    /** Whether estimating or sampling (three deviations of a count) could explain its change. */
    get withinNoise() {
        const { profile, headTotals } = this.tree;
        const change = Math.abs(this.head - this.base);
        if (
            profile.estimated &&
            this.parent &&
            change > 0 &&
            change < ESTIMATE_ERROR * headTotals[0]
        )
            return true;
        const [base, head] = profile.perSample;
        const variance = base * (Math.abs(this.base) + base) + head * (Math.abs(this.head) + head);
        return variance > 0 && change ** 2 <= 9 * variance;
    }

    /** The last of the frames, such as start-up code, that all of its cost passes through. */
    get trunkEnd() {
        /** @type {Frame} */
        let frame = this;
        while (frame.children[0]?.weight === this.weight) frame = frame.children[0];
        return frame;
    }

    /** From the root: the most telling frame of a chosen function. @param {boolean[]} chosen */
    find(chosen) {
        if (this.inverted) return this.children.find(({ index }) => chosen[index]);
        const stacks = [];
        for (let stack = this.tree.mostTelling(chosen); stack; stack = this.tree.callers[stack])
            stacks.push(stack);
        /** @type {Frame | undefined} */
        let frame = stacks.length ? this : undefined;
        for (const stack of stacks.reverse())
            frame = frame?.children.find((child) => child.stack === stack);
        return frame;
    }

    /** Heaviest first. */
    get children() {
        this.#children ??= (this.inverted ? this.#findCallers() : this.#findCallees())
            .filter((frame) => frame.weight > 0)
            .sort((a, b) => b.weight - a.weight);
        return this.#children;
    }

    #findCallees() {
        const { tree } = this;
        const frames = [];
        for (let stack = tree.firstChild[this.stack]; stack; stack = tree.nextSibling[stack]) {
            const frame = new Frame(tree, this, tree.functions[stack], false);
            frame.stack = stack;
            frame.base = tree.baseTotals[stack];
            frame.head = tree.headTotals[stack];
            frames.push(frame);
        }
        return frames;
    }

    #findCallers() {
        const { tree, paths } = this;
        /** @type {Map<number, Frame>} */
        const frames = new Map();
        for (let at = 0; at < paths.length; at += 2) {
            const origin = paths[at];
            const stack = paths[at + 1];
            const index = tree.functions[stack];
            const frame = frames.get(index) ?? new Frame(tree, this, index, true);
            frames.set(index, frame);
            frame.base += tree.profile.stacks.base[origin];
            frame.head += tree.profile.stacks.head[origin];
            if (tree.callers[stack]) frame.paths.push(origin, tree.callers[stack]);
        }
        return [...frames.values()];
    }
}
