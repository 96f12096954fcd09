export declare function inspectFolder(
  dir: string,
): Promise<{ repository: string | null; remote: string | null }>;
