/** @type {import("@hey-api/openapi-ts").UserConfig} */
export default {
  input: "./openapi.yaml",
  output: { path: "src/generated", module: { extension: ".js" } },
  plugins: [
    { name: "@hey-api/client-fetch", baseUrl: false },
    "@hey-api/typescript",
    { name: "@hey-api/sdk", operations: { strategy: "single", containerName: "Shortlist" } },
  ],
};
