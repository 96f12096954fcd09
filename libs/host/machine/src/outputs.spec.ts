import { LIMITS } from '@covey/contracts';
import * as fc from 'fast-check';
import { createOutputs, CUT_MARK } from './outputs';

function recording() {
  const blobs = [];
  const stored = () => Buffer.concat(blobs.map((blob) => Buffer.from(blob.data, 'base64')));
  return { outputs: createOutputs((blob) => blobs.push(blob)), blobs, stored };
}

test('text that fits in a preview needs no blob', () => {
  const { outputs, blobs } = recording();
  const text = 'é'.repeat(LIMITS.previewBytes / 2);
  expect(outputs.store(text)).toEqual({ text, bytes: LIMITS.previewBytes });
  expect(outputs.store('')).toEqual({ text: '', bytes: 0 });
  expect(blobs).toEqual([]);
});

test('however it is written, the blob is all of it and the preview splits no character', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('a', 'é', '中', '😀', '\n'), minLength: 1 }),
      fc.integer({ min: LIMITS.previewBytes + 1, max: 3 * LIMITS.blobChunkBytes }),
      fc.integer({ min: 1000, max: 2 * LIMITS.blobChunkBytes }),
      fc.constantFrom('head', 'tail'),
      (word, size, pieceSize, preview) => {
        const text = word.repeat(Math.ceil(size / Buffer.byteLength(word)));
        const bytes = Buffer.from(text);
        const { outputs, blobs, stored } = recording();
        const writer = outputs.open(preview);
        for (let at = 0; at < bytes.length; at += pieceSize) {
          writer.write(bytes.subarray(at, at + pieceSize));
        }
        const output = writer.end();

        expect(stored().equals(bytes)).toBe(true);
        expect(output.bytes).toBe(bytes.length);
        expect(blobs.map(({ blobId, index }) => [blobId, index])).toEqual(
          blobs.map((_, index) => [output.blobId, index]),
        );
        for (const { data } of blobs) {
          expect(Buffer.byteLength(data, 'base64')).toBeLessThanOrEqual(LIMITS.blobChunkBytes);
        }
        expect(text[preview === 'head' ? 'startsWith' : 'endsWith'](output.text)).toBe(true);
        expect(LIMITS.previewBytes - Buffer.byteLength(output.text)).toBeLessThan(4);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test('an output over the limit is cut with a mark, and its preview shows its true end', () => {
  const { outputs, stored } = recording();
  const output = outputs.store(`${'x'.repeat(LIMITS.outputBytes)}3 tests failed`, 'tail');
  expect(output).toMatchObject({ cut: true, bytes: LIMITS.outputBytes + 14 });
  expect(output.text).toMatch(/x3 tests failed$/);
  const kept = stored();
  expect(kept.subarray(LIMITS.outputBytes - 1).toString()).toBe(`x${CUT_MARK}`);
});

test('an output of exactly the limit is whole', () => {
  const { outputs, stored } = recording();
  expect(outputs.store('x'.repeat(LIMITS.outputBytes)).cut).toBeUndefined();
  expect(stored().length).toBe(LIMITS.outputBytes);
});

test('nothing is recorded after the end', () => {
  const { outputs, blobs } = recording();
  const writer = outputs.open();
  writer.write('x'.repeat(20_000));
  const output = writer.end();
  writer.write('y'.repeat(LIMITS.blobChunkBytes));
  expect(writer.end()).toEqual(output);
  expect(blobs).toHaveLength(1);
});
