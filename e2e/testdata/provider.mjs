// An OpenID Connect provider on loopback, for the tests of single sign-on. It prints its issuer, and answers 503 until
// it has read its settings as one line of JSON. It ends when its input does.
//
// Its sign-in form asks for no password: it takes a subject, and the claims that the provider is to make about them.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

/**
 * @import { IncomingMessage, ServerResponse } from "node:http"
 * @import { AddressInfo } from "node:net"
 */

/**
 * @typedef {object} Settings
 * @property {string} callback The one redirect URI of the clients.
 * @property {boolean} claimsInToken Whether the ID token has the claims, and not only the userinfo endpoint.
 */

const form = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><input id="claims" name="claims"><input id="subject" name="subject">
<button>Sign in</button></form>`;

/** @type {Map<string, object>} */
const claimsBySubject = new Map();

/**
 * @param {string} issuer
 * @param {Settings} settings
 */
function newProvider(issuer, { callback, claimsInToken }) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return new Provider(issuer, {
    clients: [
      { client_id: "shortlist", client_secret: "the/client's secret", redirect_uris: [callback] },
      { client_id: "public", token_endpoint_auth_method: "none", redirect_uris: [callback] },
    ],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified", "xms_edov"], profile: ["name"], groups: ["groups"] },
    conformIdTokenClaims: !claimsInToken,
    features: { devInteractions: { enabled: false } },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...claimsBySubject.get(sub), sub }) }),
  });
}

/**
 * Serves the sign-in form. Without a subject, it cancels.
 * @param {Provider} provider
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
async function signIn(provider, request, response) {
  if (request.method !== "POST") {
    response.writeHead(200, { "Content-Type": "text/html" }).end(form);
    return;
  }
  const fields = new URLSearchParams(await text(request));
  const accountId = fields.get("subject");
  if (!accountId) {
    await provider.interactionFinished(request, response, { error: "access_denied" });
    return;
  }
  claimsBySubject.set(accountId, JSON.parse(fields.get("claims") ?? "{}"));
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  const consent = { grantId: await grant.save() };
  await provider.interactionFinished(request, response, { login: { accountId }, consent });
}

/** @type {Provider | undefined} */
let provider;

const server = createServer((request, response) => {
  if (!provider) {
    response.writeHead(503).end("not configured yet");
  } else if (request.url?.startsWith("/interaction/")) {
    signIn(provider, request, response).catch((error) => response.writeHead(500).end(String(error)));
  } else {
    provider.callback()(request, response);
  }
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
const issuer = `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}`;

console.info = () => {}; // the library's notices about its defaults would mix with the two lines of output
console.log(issuer);
for await (const line of createInterface({ input: process.stdin })) {
  provider = newProvider(issuer, JSON.parse(line));
  console.log("ready");
}
process.exit();
