// Starts pgreadonly or Toolbox on the demo's database, which ./run provides.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { DEMO_SERVER, DEMO_DATABASE } = process.env;
if (!DEMO_SERVER || !DEMO_DATABASE) {
  throw new Error("start these tests with interop/run");
}

/** The demo serves the five tools and examples/feedback, with SSE on. */
export const demo = { server: DEMO_SERVER, database: DEMO_DATABASE };

export const programs = {
  toolbox: join(import.meta.dirname, "node_modules/@toolbox-sdk/server-linux-x64/bin/toolbox"),
  pgreadonly: join(import.meta.dirname, ".build/pgreadonly"),
  goClient: join(import.meta.dirname, ".build/go-client"),
};

export const feedbackFile = join(import.meta.dirname, "../examples/feedback/tools.yaml");

const database = new URL(demo.database);
const passwordFile = readFileSync(database.searchParams.get("passfile")!, "utf8");

export const variables = {
  READONLY_POSTGRES_HOST: database.hostname,
  READONLY_POSTGRES_PORT: database.port,
  READONLY_POSTGRES_DATABASE: database.pathname.slice(1),
  READONLY_POSTGRES_USER: database.username,
  READONLY_POSTGRES_PASSWORD: passwordFile.trim().split(":").at(-1)!,
};

/** Writes a tools.yaml that starts with the demo's database as the source `db`, and returns its path. */
export function configFile(rest: string): string {
  const keys = ["host", "port", "database", "user", "password"];
  const source = keys.map((key) => `    ${key}: \${READONLY_POSTGRES_${key.toUpperCase()}}\n`).join("");
  const path = join(mkdtempSync(join(import.meta.dirname, ".build/config-")), "tools.yaml");
  writeFileSync(path, `sources:\n  db:\n    kind: postgres\n${source}${rest}`);
  return path;
}

export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

export interface Server {
  url: string;
  stop(): Promise<void>;
}

/** Starts either program with the same command line and, like a launch script, waits for GET / to answer. */
export async function serve(program: string, flags: string[], env: Record<string, string> = {}, port?: number): Promise<Server> {
  port ??= await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(program, ["-a", "127.0.0.1", "-p", String(port), "--disable-version-check", ...flags], {
    env: { ...variables, ...env },
    timeout: 180_000,
  });
  let log = "";
  for (const output of [child.stdout, child.stderr]) {
    output.on("data", (text: Buffer) => (log += text));
  }
  const closed = once(child, "close");
  while (!(await fetch(url).then((response) => response.ok, () => false))) {
    if (await Promise.race([closed, sleep(50)])) {
      throw new Error(`did not start: ${log}`);
    }
  }
  return {
    url,
    async stop(): Promise<void> {
      child.kill();
      await closed;
    },
  };
}
