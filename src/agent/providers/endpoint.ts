/** A model on a server that speaks OpenAI's protocol, with every setting decided. */
export interface Endpoint {
  /** "compatible" is a server that an agent names itself. */
  provider: "OpenAI" | "Azure OpenAI" | "Ollama" | "compatible";
  baseUrl: string;
  /** A function is asked for a token before each call. */
  apiKey: string | (() => Promise<string>);
  model: string;
  timeoutMs: number;
  stream: boolean;
  /** What a person should check when a call fails. */
  settings: { key: string; url: string; model: string };
}
