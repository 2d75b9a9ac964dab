// A throw-away PostgreSQL server on a free loopback port, for tests and benchmarks.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
const DEBIAN = "/usr/lib/postgresql";

/** `settings` go into postgresql.conf. Resolves with its `url`, and `crash`, `start` and `remove`. */
export async function startPostgres(settings = {}) {
  const dir = mkdtempSync(join(tmpdir(), "countersign-postgres-"));
  const owner = await unprivileged();
  if (owner) chownSync(dir, owner.uid, owner.gid);
  const call = (program, ...args) => run(pathOf(program), ["-D", join(dir, "data"), ...args], { cwd: dir, ...owner });
  const port = await freePort();
  const options = Object.entries({ port, listen_addresses: "127.0.0.1", unix_socket_directories: dir, ...settings });
  const start = () =>
    call("pg_ctl", "start", "-w", "-l", "log", "-o", options.map(([name, value]) => `-c ${name}=${value}`).join(" "));
  const crash = () => call("pg_ctl", "stop", "-m", "immediate");

  await call("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync");
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start,
    crash,
    async remove() {
      await crash().catch(() => {});
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** Debian keeps the server's programs off the PATH. */
export function pathOf(program) {
  const [newest] = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const path = join(DEBIAN, newest ?? "", "bin", program);
  return existsSync(path) ? path : program;
}

/** The server refuses to run as root. */
async function unprivileged() {
  if (process.getuid?.() !== 0) return undefined;
  const [uid, gid] = await Promise.all(["-u", "-g"].map((flag) => run("id", [flag, "nobody"])));
  return { uid: Number(uid.stdout), gid: Number(gid.stdout) };
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
