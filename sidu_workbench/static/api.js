// Calls to the server's private routes.

const TIMEOUT_MS = 45_000;

export async function call(token, name, body) {
  let response;
  try {
    response = await fetch(new URL(`../${name}`, import.meta.url), {
      method: "POST",
      headers: { "content-type": "application/json", "x-sidu-token": token },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new Error("the server cannot be reached");
  }
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  throw new Error(answer.error ?? `the server answered with status ${response.status}`);
}
