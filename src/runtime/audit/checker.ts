import { type AuditRow, emptyHead, type Head, hashOf, readFacts, WORKSPACE } from "../../store/audit.js";
import type { SealedHead } from "../../store/seals.js";
import { sha256 } from "../../workflow/json.js";
import { FORGOTTEN } from "./forget.js";
import type { Scope } from "./scope.js";
import { SEALED, sealedHeads } from "./seal.js";
import { Breach, type Place, type Tally } from "./verification.js";

/** An entry, and for an export the line that holds it. */
type Row = AuditRow & Pick<Place, "line">;

/** A head as one seal has it. */
interface Anchor extends SealedHead {
  seal: number;
}

interface Chain {
  head: Head;
  /** Those not reached yet, the nearest last. */
  anchors: Anchor[];
  /** The first entry whose content is gone, until an entry says why. */
  erased?: Place;
  forgotten: boolean;
  vouchedFor: number;
}

/** Takes whole chains, the workspace's first, and throws a `Breach` at the first entry that is wrong. */
export class Checker {
  readonly #posted: Head | undefined;
  readonly #only: string | undefined;
  readonly #anchors = new Map<string, Anchor[]>();
  readonly #seen = new Set<string>();
  readonly #tally = { entries: 0, runs: 0, forgotten: 0, vouchedFor: 0 };
  #chain: Chain;

  /** With `only`, the workspace chain is read just for what it says of that run. */
  constructor(posted?: Head, only?: string) {
    this.#posted = posted;
    this.#only = only;
    this.#chain = this.#open(WORKSPACE);
  }

  add(row: Row): void {
    if (row.run !== this.#chain.head.run) {
      this.#close(row.line);
      if (this.#seen.has(row.run)) throw new Breach(row, "is out of place: its chain has already ended");
      this.#chain = this.#open(row.run);
    }
    const chain = this.#chain;
    const expected = chain.head.seq + 1;
    if (row.seq !== expected) {
      throw new Breach({ ...row, seq: expected }, `is missing or out of order: entry ${row.seq} is in its place`);
    }
    if (row.hash !== hashOf(chain.head.hash, row)) throw new Breach(row, "does not match its hash");
    chain.head = row;
    this.#checkContent(row);
    this.#checkAnchors(row);
    if (row.run === WORKSPACE && row.kind === SEALED) this.#takeAnchors(row);
  }

  finish({ run, from = -Infinity, to = Infinity }: Scope): Tally {
    this.#close();
    for (const anchors of this.#anchors.values()) {
      const due = anchors.find((anchor) => (run ?? anchor.run) === anchor.run && anchor.at >= from && anchor.at < to);
      if (due)
        throw new Breach({ run: due.run, seq: 1 }, `is missing with its whole run, which seal ${due.seal} names`);
    }
    return { ...this.#tally, vouchedFor: this.#posted && this.#tally.vouchedFor };
  }

  #open(run: string): Chain {
    // To the workspace chain, the posted seal is what its own seals are to the runs.
    const posted = this.#posted ? [{ ...this.#posted, at: 0, seal: this.#posted.seq }] : [];
    const anchors = run === WORKSPACE ? posted : (this.#anchors.get(run) ?? []);
    this.#anchors.delete(run);
    this.#seen.add(run);
    return { head: emptyHead(run), anchors: anchors.sort((a, b) => b.seq - a.seq), forgotten: false, vouchedFor: 0 };
  }

  #close(line?: number): void {
    const { head, anchors, erased, forgotten, vouchedFor } = this.#chain;
    if (erased) throw new Breach(erased, "has lost its content, though the run was not forgotten");
    const [farthest] = anchors;
    if (farthest) {
      const problem = `is missing: ${nameOf(farthest)} shows that the chain went on to entry ${farthest.seq}`;
      throw new Breach({ run: head.run, seq: head.seq + 1, line }, problem);
    }
    if ((this.#only ?? head.run) !== head.run) return;
    this.#tally.entries += head.seq;
    this.#tally.vouchedFor += vouchedFor;
    if (head.run !== WORKSPACE) this.#tally.runs++;
    if (forgotten) this.#tally.forgotten++;
  }

  #checkContent(row: Row): void {
    const chain = this.#chain;
    const digest = readFacts(row.facts).content;
    if (row.content !== null && sha256(row.content) !== digest) {
      throw new Breach(row, "has content that does not match its digest");
    }
    if (row.content === null && digest !== undefined) chain.erased ??= row;
    if (row.kind === FORGOTTEN && row.run !== WORKSPACE) Object.assign(chain, { erased: undefined, forgotten: true });
  }

  #checkAnchors(row: Row): void {
    const chain = this.#chain;
    while (chain.anchors.at(-1)?.seq === row.seq) {
      const anchor = chain.anchors.pop() as Anchor;
      if (anchor.hash !== row.hash) {
        throw new Breach(row, `is not as ${nameOf(anchor)} has it: this entry or an earlier one was rewritten`);
      }
      if (this.#posted && anchor.seal <= this.#posted.seq) chain.vouchedFor = row.seq;
    }
  }

  #takeAnchors(row: Row): void {
    const heads = sealedHeads(readFacts(row.facts));
    if (!heads) throw new Breach(row, "is a seal that names no runs");
    for (const head of heads) {
      if ((this.#only ?? head.run) !== head.run) continue;
      const anchor = { ...head, seal: row.seq };
      const known = this.#anchors.get(head.run);
      if (known) known.push(anchor);
      else this.#anchors.set(head.run, [anchor]);
    }
  }
}

function nameOf({ run, seal }: Anchor): string {
  return run === WORKSPACE ? "the given seal" : `seal ${seal}`;
}
