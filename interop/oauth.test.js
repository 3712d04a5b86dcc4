import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { promisify } from "node:util";
import * as v2 from "@modelcontextprotocol/client";
import * as v1Auth from "@modelcontextprotocol/sdk/client/auth.js";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1HTTP from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { startIssuer } from "./issuer.ts";
import { configFile, freePort, programs, serve } from "./servers.ts";

// It is told nothing about the authorization server, the resource or the scopes.
function blankProvider(redirectUrl) {
  const saved = {};
  return {
    saved,
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (state) => void (saved.discovery = state),
    redirectToAuthorization: (url) => void (saved.signIn = url),
  };
}

// Each client returns the text of a tool's result, and signs in as often as the server asks it to.
const typescript = (sdk) => async (endpoint, name, args) => {
  const authProvider = blankProvider("http://127.0.0.1/callback");
  for (let signIns = 0; ; signIns++) {
    const transport = new sdk.StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
    const client = new sdk.Client({ name: "interop", version: "1" });
    try {
      await client.connect(transport);
      return (await client.callTool({ name, arguments: args })).content[0].text;
    } catch (error) {
      if (!(error instanceof sdk.UnauthorizedError) || signIns === 2) {
        throw error;
      }
      const approval = await fetch(authProvider.saved.signIn, { redirect: "manual" });
      await transport.finishAuth(new URL(approval.headers.get("Location")).searchParams.get("code"));
    } finally {
      await client.close();
    }
  }
};

const clients = {
  "TypeScript SDK 1": typescript({ ...v1, ...v1Auth, ...v1HTTP }),
  "TypeScript SDK 2": typescript(v2),
  "Go SDK": async (endpoint, name, args) => (await promisify(execFile)(programs.goClient, [endpoint, name, JSON.stringify(args)])).stdout,
};

async function start(t, style, flagsFor) {
  const issuer = await startIssuer(style);
  t.after(issuer.stop);
  const port = await freePort();
  const server = await serve(programs.pgreadonly, flagsFor(issuer.url, `http://127.0.0.1:${port}/mcp`), {}, port);
  t.after(server.stop);
  return server.url;
}

const styles = {
  "a plain issuer": {},
  "an issuer whose name ends in a slash": { suffix: "/" },
  "an issuer with only RFC 8414 metadata": { metadata: "oauth-authorization-server" },
};

for (const [client, call] of Object.entries(clients)) {
  for (const [kind, style] of Object.entries(styles)) {
    test(`the ${client} signs in at both endpoints with ${kind}`, async (t) => {
      const url = await start(t, style, (issuer, audience) => ["--oidc-issuer", issuer, "--oidc-audience", audience, "--oidc-scopes", "db.read"]);
      for (const path of ["/mcp", "/mcp/postgres_readonly"]) {
        const text = await call(url + path, "execute_readonly_sql", { sql: "SELECT count(*) FROM pages" });
        assert.deepEqual(JSON.parse(text).rows, [[18]]);
      }
    });
  }

  test(`the ${client} steps up to a tool's scope`, async (t) => {
    const url = await start(t, {}, (issuer, audience) => ["--config", configFile(`authServices:
  login: {kind: generic, authorizationServer: "${issuer}", audience: "${audience}", mcpEnabled: true, scopesRequired: [db.read]}
tools:
  payroll: {kind: postgres-sql, source: db, description: A tool., statement: SELECT 1 AS n, scopesRequired: [hr]}
`)]);
    assert.deepEqual(JSON.parse(await call(`${url}/mcp`, "payroll", {})), { n: 1 });
  });
}
