import { type Config, createClient } from "./generated/client/index.js";
import { Shortlist } from "./generated/sdk.gen.js";

export type * from "./generated/types.gen.js";
export type { Shortlist };

/**
 * Returns a client of the server at an address such as https://sho.rt. Only public boards can be read without a key.
 * The options apply to every request, and may replace `fetch` or add `headers`.
 */
export function connect(server: string, key?: string, options?: Config): Shortlist {
  const client = createClient({ ...options, baseUrl: server.replace(/\/$/, ""), auth: key });
  // The types say that an error is a Problem, so anything else is thrown: a lost connection, or a proxy's own page.
  client.interceptors.error.use((error, response?: Response) => {
    if (!response) {
      throw error;
    }
    if (response.headers.get("Content-Type") !== "application/problem+json") {
      throw new Error(`${response.url} answered ${response.status}, and not as Shortlist does`, { cause: error });
    }
    return error;
  });
  // The generated code takes JSON Lines for one JSON value, because their media types start alike.
  client.interceptors.response.use((response, _, call) => {
    if (call.parseAs === "auto" && response.headers.get("Content-Type") === "application/jsonl") {
      call.parseAs = "text";
    }
    return response;
  });
  return new Shortlist({ client });
}
