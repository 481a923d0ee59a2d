import { bench, describe } from 'vitest';
import { BROKEN, planted_work, prepare_input, steady_work } from './work.js';

describe('group', () => {
    bench('failing', () => {
        if (BROKEN) throw new Error('no input today');
    });
    bench('steady', async () => steady_work(), { setup: prepare_input });
});
bench('planted', planted_work);
bench.skip('ignored', () => process.abort());
