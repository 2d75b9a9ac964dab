import type { Host } from "../workflow/context.js";
import { messageOf } from "../workflow/errors.js";
import { unlessAborted } from "./abort.js";
import { exchangeOf } from "./exchange.js";
import { layered, layeredOnce, type Middleware } from "./middleware.js";
import type { Model, ModelReply, ModelRequest } from "./model.js";
import { modelFromEnv } from "./providers/from-env.js";
import { traceModelCall } from "./tracing.js";
import { usableReply } from "./usable-reply.js";

interface Asker {
  model?: Model;
  middleware: readonly Middleware[];
}

/** `approval` is the scope of an approved hosted call. The provider makes it now, so this call is an effect. */
export async function callModel(request: ModelRequest, asker: Asker, host: Host, approval?: Host): Promise<ModelReply> {
  const shared = host.services.model;
  const model = shared?.standsInForAll ? shared : (asker.model ?? shared ?? modelFromEnv());

  async function respond(given: ModelRequest, note: (reply: ModelReply) => void): Promise<ModelReply> {
    const onText = (text: string): void => host.emitText(request.agent, text);
    const startedAt = host.now();
    const { signal, services } = host;
    const ask = (): Promise<ModelReply> => unlessAborted(model.respond(given, { signal, onText }), signal);
    const reply = await (services["~limited"]?.(signal, ask) ?? ask()).catch((error) => {
      host.logCall(startedAt, exchangeOf(given), messageOf(error));
      throw error;
    });
    host.logCall(startedAt, exchangeOf(given, reply));
    host.spend(reply.usage);
    note(reply);
    return usableReply(reply);
  }

  async function core(given: ModelRequest): Promise<ModelReply> {
    host.signal.throwIfAborted();
    const call = (): Promise<ModelReply> => traceModelCall(model, given, (note) => respond(given, note));
    return host.withModel(() => (approval ? approval.once("hosted-call", call) : call()));
  }

  const layers = asker.middleware.map((each) => each.model?.bind(each));
  // A copy, so that a middleware which edits the request in place does not edit the conversation.
  const copy = layers.some(Boolean) ? structuredClone(request) : request;
  return usableReply(await (approval ? layeredOnce(layers, core, copy) : layered(layers, core)(copy)));
}
