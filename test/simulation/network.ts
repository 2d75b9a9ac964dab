import { never } from "./timeline.js";

/** All of a `Response` that the clients read. A real one costs more than the call that it answers. */
function responseOf({ status, headers = {}, body }) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return {
    status,
    ok: status < 300,
    url: "",
    headers: new Headers({ ...(typeof body === "object" && { "content-type": "application/json" }), ...headers }),
    text: async () => text,
    json: async () => JSON.parse(text),
  };
}

const reset = () => Object.assign(new TypeError("fetch failed"), { code: "ECONNRESET" });

/** What the server calls out to, and all that can go wrong on the way there and back. */
export class Network {
  /** Is told the name of each service that is called. */
  onCall = (_service) => {};
  #world;
  #services = new Map();
  #outages = new Map();

  constructor(world) {
    this.#world = world;
  }

  /**
   * `answer(request, status)` does the work, or with a status fails. A request reaches the service within `slowest` ms or
   * never, whether or not its sender is still there. A service that `dedupes` can get one request twice.
   */
  serve(url, service) {
    this.#services.set(new URL(url).host, Object.assign(service, { onTheWay: 0 }));
  }

  cutOff(name, ms) {
    this.#outages.set(name, this.#world.timeline.now + ms);
  }

  mend() {
    this.#outages.clear();
  }

  fetch(url, { method = "GET", headers, body, signal } = {}) {
    const { server, chance, timeline, log } = this.#world;
    const request = { url, method, headers: Object.fromEntries(new Headers(headers)), body: body && String(body) };
    if (url.host === server.host) return this.#world.slack.deliver(request).then(responseOf);
    const service = this.#services.get(url.host);
    if (!service) throw new Error(`The simulation has nothing at ${url.host}.`);
    const { life } = server;
    const what = `${service.name} ${method} ${url.pathname}`;
    const stakes = service.stakes(request);
    if (life.dead || server.crashes("before a call", stakes, what)) return never();

    this.onCall(service.name);
    const fault = this.#faultFor(service, stakes);
    if (fault) this.#world.count(`${service.name} faults`, fault);
    log(`${what}${fault ? `: ${fault}` : ""}`);
    return new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => life.dead || reject(signal.reason), { once: true });
      const send = (ms, arrived) => {
        service.onTheWay++;
        timeline.after(ms, async () => {
          service.onTheWay--;
          const refusal = { "429": 429, "5xx": chance.pick([500, 503]), outage: 503 }[fault];
          arrived(fault === "lost request" ? undefined : await service.answer(request, refusal));
        });
      };
      if (fault === "repeat") send(chance.between(1, service.slowest), () => {});
      send(chance.between(1, fault === "late request" ? service.slowest : 60), (reply) => {
        if (life.dead || server.crashes("after a call", stakes, what) || fault === "no reply") return;
        life.clock.after(chance.between(1, fault === "late reply" ? 20_000 : 60), () => {
          if (!reply || fault === "lost reply") reject(reset());
          else resolve(responseOf(fault === "5xx when done" ? { status: 502, body: "Bad gateway" } : reply));
        });
      });
      server.crashes("during a call", stakes, what);
    });
  }

  #faultFor({ name, dedupes }, stakes) {
    const { chance, odds, timeline } = this.#world;
    if (timeline.now < (this.#outages.get(name) ?? 0)) return "outage";
    if (!chance.happens(Math.min(0.6, odds[name] * stakes))) return undefined;
    return chance.weighted({
      "429": 2,
      "5xx": 2,
      "5xx when done": 1,
      "lost request": 1,
      "lost reply": 2,
      "no reply": 1,
      "late request": dedupes ? 6 : 2,
      "late reply": 2,
      repeat: dedupes ? 2 : 0,
    });
  }
}
