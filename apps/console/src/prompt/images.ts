import { LIMITS, type Image } from '@covey/contracts';

export const MAX_IMAGES = 10;
export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/** Room for what a request holds beside its prompt, such as a job's checks. */
const OTHER_FIELDS_BYTES = 256 * 1024;
const LONGEST_SIDE = 2560;

/** How many bytes each image may have, before base64, for the request to stay within its limit. */
export function imageBudget(text: string, count: number): number {
  const textBytes = new TextEncoder().encode(JSON.stringify(text)).length;
  return Math.floor(((LIMITS.bodyBytes - OTHER_FIELDS_BYTES - textBytes) / count) * 0.75);
}

export async function encodeImage(file: Blob, budget: number): Promise<Image> {
  const image = file.size <= budget ? file : await shrink(file, budget);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(image);
  });
  return { mimeType: image.type as Image['mimeType'], data: url.slice(url.indexOf(',') + 1) };
}

async function shrink(file: Blob, budget: number): Promise<Blob> {
  const bitmap = await createImageBitmap(file);
  const longest = Math.max(bitmap.width, bitmap.height);
  for (let side = Math.min(longest, LONGEST_SIDE); ; side *= 0.7) {
    const scaled = (length: number): number => Math.ceil((length * side) / longest);
    const canvas = new OffscreenCanvas(scaled(bitmap.width), scaled(bitmap.height));
    const context = canvas.getContext('2d')!;
    // JPEG has no transparency, and would turn it black.
    context.fillStyle = 'white';
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    const smaller = await canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
    // When the text alone is too long no size fits, and the server's refusal names that limit.
    if (smaller.size <= budget || side < 64) return smaller;
  }
}
