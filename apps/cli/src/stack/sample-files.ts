/** The demo's repository. Its second test fails, and the scripted agent knows the fix. */
export const SAMPLE_FILES: Record<string, string> = {
  'README.md': `# Sample shop

A small repository for Covey's demo. One of its tests fails: run \`npm test\`.
`,
  'package.json': `{
  "name": "sample-shop",
  "private": true,
  "type": "module",
  "scripts": {
    "test": "node --test"
  }
}
`,
  '.covey/project.yaml': `checks: [npm test]
`,
  'src/cart.js': `/** What a cart costs, in cents. */
export function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('an empty cart costs nothing', () => {
  assert.equal(total([]), 0);
});

test('each item counts as often as its quantity', () => {
  const items = [
    { name: 'Tea', price: 450, quantity: 2 },
    { name: 'Mug', price: 1200, quantity: 1 },
  ];
  assert.equal(total(items), 2100);
});
`,
};
