// A user's program with the packed TypeScript client. scripts/try-clients checks its types, and runs it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { connect, type Link } from "shortlist-client";

const server = String(process.env.SERVER);
const shortlist = connect(server, process.env.KEY);
const throwOnError = true;
const timeout = 60_000;

/** Starts a server on loopback for the length of a test, and returns its address. */
async function listen(t: TestContext, answer: RequestListener): Promise<string> {
  const listener = createServer(answer).listen(0, "127.0.0.1");
  await once(listener, "listening");
  t.after(() => listener.close().closeAllConnections());
  return `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

test("links are made, changed and listed", async () => {
  const path = { code: "docs/start" };
  const body = { url: "https://example.com/", alias: path.code, tags: ["a", "b"] };
  const made: Link = (await shortlist.createLink({ body, throwOnError })).data;
  assert.equal(made.short_url, `${server}/docs/start`);
  assert.notEqual(made.expires_at, null);
  assert.equal((await shortlist.editLink({ path, body: { expires_at: null } })).data?.expires_at, null);
  assert.equal((await shortlist.listLinks({ query: { tag: ["a", "b"] } })).data?.items.length, 1);
  const picture = (await shortlist.getLinkQr({ path, throwOnError })).data;
  assert.equal(picture instanceof Blob && picture.type, "image/png");
  assert.equal((await shortlist.deleteLink({ path })).response.status, 204);
});

test("the types refuse what the server refuses", async () => {
  // @ts-expect-error A link needs a URL.
  assert.equal((await shortlist.createLink({ body: {} })).error?.status, 422);
  // @ts-expect-error There is no such interval.
  assert.equal((await shortlist.getStats({ query: { interval: "minute" } })).error?.status, 422);
});

test("an error is a problem, and any other failure is thrown", async (t) => {
  assert.equal((await shortlist.getLink({ path: { code: "missing" } })).error?.code, "link_not_found");
  assert.equal((await connect(`${server}/`).listLinks()).error?.status, 401);
  const proxy = await listen(t, (_, response) => response.writeHead(502).end("Bad gateway"));
  await assert.rejects(connect(proxy).listLinks(), /answered 502/);
  await assert.rejects(connect(await listen(t, (request) => request.destroy())).listLinks(), TypeError);
});

test("a file is imported and exported", async () => {
  const body = new Blob(["code,url\nimported,https://example.com/i\n"]);
  const report = (await shortlist.importLinks({ body, throwOnError })).data;
  assert.equal("imported" in report && report.imported, 1);
  const file = (await shortlist.exportLinks({ query: { format: "csv" } })).data;
  assert.match(String(file), /\/imported,https:\/\/example.com\/i,/);
  const lines = (await shortlist.exportLinks({ query: { format: "jsonl" } })).data;
  assert.match(String(lines), /^\{.*"code":"imported".*\}$/m);
});

test("a sale shows in a campaign's report", { timeout }, async () => {
  const body = { url: "https://example.com/?utm_source=mail", tags: ["spring"], track_conversions: true };
  const link = (await shortlist.createLink({ body, throwOnError })).data;
  const visit = await fetch(link.short_url, { redirect: "manual", headers: { "User-Agent": "curl/8" } });
  const click_id = String(new URL(String(visit.headers.get("Location"))).searchParams.get("sl_id"));
  const sale = { event: "purchase", amount: 4990, currency: "EUR" };
  assert.equal((await shortlist.postConversion({ body: { click_id, id: "1", ...sale } })).data?.status, "counted");

  const report = () => shortlist.getStats({ query: { tag: "spring", group_by: "utm_source" }, throwOnError });
  while ((await report()).data.clicks === 0) {
    await setTimeout(100);
  }
  assert.deepEqual((await report()).data.groups, [
    { value: "mail", clicks: 1, conversions: [{ ...sale, count: 1 }], conversion_rate: 1 },
  ]);
  assert.equal((await shortlist.getClicks()).data?.items[0]?.code, link.code);
  const share = (await shortlist.createShare({ body: { tag: "spring" }, throwOnError })).data;
  assert.match(await (await fetch(String(share.url))).text(), /49\.90/);
});

test("a webhook is tried", async (t) => {
  const url = await listen(t, (_, response) => response.end("thanks"));
  const { id } = (await shortlist.createWebhook({ body: { url, events: ["board.final"] }, throwOnError })).data;
  assert.equal((await shortlist.testWebhook({ path: { id } })).data?.last_attempt?.response, "thanks");
});

test("a board's top is followed", { timeout }, async (t) => {
  const path = { name: "arcade" };
  await shortlist.createBoard({ body: { ...path, public: true }, throwOnError });
  const reading = new AbortController();
  t.after(() => reading.abort());
  const { stream } = await connect(server).streamTop({ path, signal: reading.signal });
  await shortlist.postEvents({ path, body: { events: [{ member: "a/b", value: 7 }] }, throwOnError });
  for await (const top of stream) {
    if ("items" in top && top.items.length > 0) {
      assert.equal(top.items[0]?.member, "a/b");
      reading.abort();
    }
  }
  assert.equal((await shortlist.getMember({ path: { ...path, member: "a/b" } })).data?.score, 7);
});
