// An OAuth authorization server on loopback that approves every request as the user "ada".
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json, text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT, type JWTPayload } from "jose";

export interface Issuer {
  url: string;
  sign(claims: JWTPayload): Promise<string>;
  stop(): void;
}

/** How one issuer differs from another. `url` never has the suffix, since operators tend to leave it out. */
export interface Style {
  suffix?: "" | "/";
  metadata?: "openid-configuration" | "oauth-authorization-server";
}

export async function startIssuer({ suffix = "", metadata = "openid-configuration" }: Style = {}): Promise<Issuer> {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const header = { alg: "RS256", kid: "only" };
  const sign = (claims: JWTPayload): Promise<string> =>
    new SignJWT({ sub: "ada", iss: url + suffix, ...claims }).setProtectedHeader(header).setIssuedAt().setExpirationTime("10m").sign(privateKey);
  const grants = new Map<string, URLSearchParams>();

  const documents: Record<string, (request: IncomingMessage) => Promise<object | undefined>> = {
    [`/.well-known/${metadata}`]: async () => ({
      issuer: url + suffix,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      jwks_uri: `${url}/keys`,
      scopes_supported: ["openid", "offline_access"],
      response_types_supported: ["code"],
      subject_types_supported: ["public"],
      id_token_signing_alg_values_supported: ["RS256"],
      code_challenge_methods_supported: ["S256"],
    }),
    "/keys": async () => ({ keys: [{ ...(await exportJWK(publicKey)), ...header, use: "sig" }] }),
    "/register": async (request) => ({ ...((await json(request)) as object), client_id: randomUUID() }),
    "/token": async (request) => {
      const form = new URLSearchParams(await text(request));
      const grant = grants.get(form.get("code") ?? "");
      const challenge = createHash("sha256").update(form.get("code_verifier") ?? "").digest("base64url");
      if (grant?.get("code_challenge") !== challenge) {
        return undefined;
      }
      // The token holds only what the client asked for, and so only what it learned from the MCP server.
      return { token_type: "Bearer", access_token: await sign({ aud: grant.get("resource") ?? "", scope: grant.get("scope") }) };
    },
  };

  server.on("request", async (request: IncomingMessage, response: ServerResponse) => {
    const { pathname, searchParams } = new URL(request.url ?? "", url);
    if (pathname === "/authorize") {
      const code = randomUUID();
      grants.set(code, searchParams);
      const answer = new URLSearchParams({ code, state: searchParams.get("state") ?? "" });
      response.writeHead(302, { Location: `${searchParams.get("redirect_uri")}?${answer}` }).end();
      return;
    }
    // For an issuer whose name ends in a slash, the Go SDK asks only for metadata paths that do too.
    const document = await documents[pathname.replace(/\/$/, "")]?.(request);
    response.writeHead(document ? 200 : 404, { "Content-Type": "application/json" }).end(JSON.stringify(document ?? {}));
  });
  return { url, sign, stop: () => server.close().closeAllConnections() };
}
