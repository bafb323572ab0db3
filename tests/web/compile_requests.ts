// Asks a class's server to compile, as a page does.

const doublings = Array.from({ length: 40 }, (_, level) => `#define M${level + 1} M${level} M${level}\n`);
/** It expands 2^40 macros to nothing, which takes time and no memory. */
export const endlessSource = `#define M0\n${doublings.join("")}M40\n`;

/** It needs 2^40 instances of a template. */
export const greedySource = `template <int n, long k> struct Deep { static const long v = Deep<n - 1, 2 * k>::v + Deep<n - 1, 2 * k + 1>::v; };
template <long k> struct Deep<0, k> { static const long v = 1; };
__global__ void k(long* out) { *out = Deep<40, 1>::v; }
`;

function cborText(text: string): Buffer {
  const bytes = Buffer.from(text);
  const header = Buffer.of(0x7a, 0, 0, 0, 0);
  header.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([header, bytes]);
}

let clients = 0;

/** Returns the response as text. PTX and messages can be read in that, though it is CBOR. */
export async function compile(
  server: URL,
  source: string,
  client = `client ${++clients}`,
): Promise<{ status: number; text: string }> {
  const mapOfTwo = Buffer.of(0xa2);
  const body = Buffer.concat([mapOfTwo, ...["name", "k.cu", "text", source].map(cborText)]);
  const response = await fetch(new URL("compile", server), {
    method: "POST",
    body,
    headers: { "X-Warpwalk-Client": client },
  });
  return { status: response.status, text: await response.text() };
}
