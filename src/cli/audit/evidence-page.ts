import ms from "ms";
import type { Evidence, Version } from "../../runtime/audit/evidence.js";
import { utc } from "../../runtime/audit/scope.js";
import { describeVerification } from "../../runtime/audit/verification.js";
import type { AuditEntry, Facts } from "../../store/audit.js";
import type { Json } from "../../workflow/json.js";
import { STYLE } from "./evidence-style.js";
import { type Fragment, html, type Markup } from "./markup.js";

/** One file that runs nothing and loads nothing. It shows entries of any kind by their facts. */
export function evidencePage({ run, entries, verification }: Evidence, now: number): string {
  const [verdict, ...details] = describeVerification(verification);
  const models = new Set(entries.flatMap(({ kind, facts }) => (kind === "model.used" ? (facts.models ?? []) : [])));
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Evidence for run ${run.id}</title>
${STYLE}
</head>
<body>
<p class="quiet">Countersign evidence, exported ${utc(now)}</p>
<h1>${run.title || `Run ${run.id}`}</h1>
${fields({
  run: run.id,
  workflow: run.workflow,
  requester: run.requester,
  started: utc(run.createdAt),
  status: `${run.status} since ${utc(run.since)}`,
  models: models.size > 0 ? [...models] : undefined,
})}
<section class="box ${verification.ok ? "good" : "bad"}">
<h3>${verdict}</h3>
${details.map((line) => html`<p>${line}</p>`)}
<p class="quiet">This is the result at the time of export, for the record below. The title and summary above are not
part of the record. Only a JSON Lines export can be verified again.</p>
</section>
<h2>Responses</h2>
${responses(entries)}
<h2>Full record</h2>
${entries.map(article)}
</body>
</html>
`.markup;
}

function responses(entries: AuditEntry[]): Markup {
  const opened = entries.filter(({ kind }) => kind === "request.opened");
  const versions = new Map(opened.map(({ facts }) => [facts.request, `${facts.request} (version ${facts.version})`]));
  const rows = entries
    .filter(({ kind }) => kind.startsWith("response."))
    .map(({ seq, at, kind, actor, facts: { request, decision, route, reason, seat } }) => [
      seq,
      utc(at),
      seat ? `${actor} for ${seat}` : actor,
      `${decision}`,
      versions.get(request) ?? `${request}`,
      `${route}`,
      kind.replace("response.", "") + (reason ? `: ${reason}` : ""),
    ]);
  if (rows.length === 0) return html`<p>Nobody has responded.</p>`;
  const headings = ["Entry", "Time", "Person", "Decision", "Request", "Route", "Outcome"];
  return html`<table>
<thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
<tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody>
</table>`;
}

function article({ seq, at, kind, actor, facts, content, hash, version }: Evidence["entries"][number]): Markup {
  const { content: digest, ...kept } = facts;
  const { salt: _, ...written } = content ?? {};
  return html`<article>
<h3><span>${seq}. ${sentence(kind)}${actor && `: ${actor}`}</span> <time>${utc(at)}</time></h3>
${version && shown(version)}
${fields({ ...kept, policy: inWords(kept.policy) })}
${content ? fields(written) : digest !== undefined && html`<p class="quiet">Its content has been erased.</p>`}
<code class="quiet">hash ${hash}</code>
</article>
`;
}

function shown(version: Version): Markup {
  if (version.state === "erased")
    return html`<p class="box quiet">This version has been erased. Its digests remain.</p>`;
  if (version.state !== "intact") {
    return html`<p class="box bad">This version is missing or does not match its digests, so it is not shown.</p>`;
  }
  const { title, body, fields: labelled = [], destination } = version.view;
  const pairs = destination === undefined ? labelled : [...labelled, { label: "Destination", value: destination }];
  return html`<div class="box">
<h4 class="text">${title}</h4>
${list(pairs.map(({ label, value }) => [label, shownValue(value)]))}
<div class="text">${body}</div>
</div>
<p class="quiet">Above is what reviewers were shown, and below the subject that was stored. Both match their digests.</p>
<div class="box"><pre>${JSON.stringify(version.subject, null, 2)}</pre></div>`;
}

function fields(facts: Facts): Fragment {
  return list(
    Object.entries(facts).flatMap(([name, value]) => (value === undefined ? [] : [[name, shownValue(value)]])),
  );
}

/** A policy keeps its durations in milliseconds. `ms` rounds, so its words are used only where they are exact. */
function inWords(policy: Json | undefined): Json | undefined {
  if (!(policy instanceof Object)) return policy;
  const words = (span: number): string =>
    ms(ms(span) as ms.StringValue) === span ? ms(span, { long: true }) : `${span / 60_000} minutes`;
  return Object.fromEntries(
    Object.entries(policy).map(([name, value]) => [
      name,
      name.endsWith("After") && typeof value === "number" ? words(value) : value,
    ]),
  );
}

function list(pairs: Fragment[][]): Fragment {
  return pairs.length > 0 && html`<dl>${pairs.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

function shownValue(value: Json): Fragment {
  if (Array.isArray(value)) return value.length === 0 ? "none" : value.map(shownValue);
  if (value !== null && typeof value === "object") return fields(value);
  const text = String(value);
  return /^[\da-f]{64}$/.test(text) ? html`<code>${text}</code>` : html`<div class="text">${text}</div>`;
}

/** "request.handed-over" reads "Request handed over". */
function sentence(kind: string): string {
  return kind.replace(/[.-](?!in\b)/g, " ").replace(/^./, (first) => first.toUpperCase());
}
