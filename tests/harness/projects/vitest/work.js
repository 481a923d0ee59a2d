const STEPS = 1000;
const PREPARATION = 5000;
export const BROKEN = false;

export function planted_work() {
    let hash = 1;
    for (let i = 0; i < STEPS * 4; i++) hash = (Math.imul(hash, 31) + i) | 0;
    return hash;
}

export function steady_work() {
    let hash = 1;
    for (let i = 0; i < 3000; i++) hash = (Math.imul(hash, 33) + i) | 0;
    return hash;
}

export function prepare_input() {
    return Array.from({ length: PREPARATION }, String);
}
