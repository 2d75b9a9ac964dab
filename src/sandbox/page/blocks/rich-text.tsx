import { emojify } from "node-emoji";
import type { ComponentChildren, VNode } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { TextObject } from "../../slack/elements.js";
import { unescapeText } from "../../slack/markup.js";
import type { Inline, RichTextPart } from "../../slack/rich-text.js";
import { formatDate } from "./dates.js";
import { parseMrkdwn } from "./mrkdwn.js";
import { SurroundingsContext } from "./surroundings.js";

const STYLE_TAGS = [
  ["code", "code"],
  ["bold", "strong"],
  ["italic", "em"],
  ["strike", "s"],
  ["underline", "u"],
] as const;

const SAFE_PROTOCOLS = ["http:", "https:", "mailto:"];

export function plain({ text, emoji }: { text: string; emoji?: boolean }): string {
  return emoji === false ? unescapeText(text) : emojify(unescapeText(text));
}

export function Text({ of }: { of: TextObject }): VNode {
  if (of.type === "plain_text") return <div class="text">{plain(of)}</div>;
  return <Mrkdwn text={of.text} verbatim={of.verbatim} />;
}

export function Mrkdwn({ text, verbatim = false }: { text: string; verbatim?: boolean }): VNode {
  return <RichText parts={useMemo(() => parseMrkdwn(text, verbatim), [text, verbatim])} />;
}

export function RichText({ parts }: { parts: RichTextPart[] }): VNode {
  return <div class="text">{parts.map(drawPart)}</div>;
}

/** Only the web and mail are linked to: any other address, such as `javascript:`, stays text. */
export function safeUrl(address: string): URL | undefined {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && SAFE_PROTOCOLS.includes(url.protocol) ? url : undefined;
}

function drawPart(part: RichTextPart): VNode {
  switch (part.type) {
    case "rich_text_section":
      return <p>{part.elements.map(drawStyled)}</p>;
    case "rich_text_quote":
      return <blockquote>{part.elements.map(drawStyled)}</blockquote>;
    case "rich_text_preformatted":
      return <pre>{part.elements.map(drawStyled)}</pre>;
    case "rich_text_list": {
      const items = part.elements.map((item) => <li>{item.elements.map(drawStyled)}</li>);
      const look = { class: part.border ? "bordered" : "", style: { "--indent": part.indent ?? 0 } };
      if (part.style === "bullet") return <ul {...look}>{items}</ul>;
      return (
        <ol {...look} start={(part.offset ?? 0) + 1}>
          {items}
        </ol>
      );
    }
  }
}

function drawStyled(inline: Inline): ComponentChildren {
  return STYLE_TAGS.reduce<ComponentChildren>(
    (inner, [style, Tag]) => (inline.style?.[style] ? <Tag>{inner}</Tag> : inner),
    drawInline(inline),
  );
}

function drawInline(inline: Inline): ComponentChildren {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "emoji":
      return emojify(`:${inline.name}:`);
    case "link":
      return <Link address={inline.url} label={inline.text ?? inline.url} />;
    case "user":
      return <Mention sign="@" id={inline.user_id} unknown={inline.user_id} />;
    case "usergroup":
      return <Mention sign="@" id={inline.usergroup_id} unknown={inline.usergroup_id} />;
    case "channel":
      return <Mention sign="#" id={inline.channel_id} unknown="private-channel" />;
    case "broadcast":
      return <span class="mention loud">@{inline.range}</span>;
    case "date": {
      const date = new Date(inline.timestamp * 1000);
      return Number.isNaN(date.getTime()) ? inline.fallback : formatDate(date, inline.format);
    }
  }
}

function Mention({ sign, id, unknown }: { sign: string; id: string; unknown: string }): VNode {
  const { names, reader } = useContext(SurroundingsContext);
  const name = Object.hasOwn(names, id) ? names[id] : unknown;
  return <span class={id === reader ? "mention loud" : "mention"}>{sign + name}</span>;
}

function Link({ address, label }: { address: string; label: string }): VNode {
  const { localHref } = useContext(SurroundingsContext);
  const url = safeUrl(address);
  if (!url) return <span>{label}</span>;
  const local = localHref?.(url);
  if (local) return <a href={local}>{label}</a>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noreferrer">
      {label}
    </a>
  );
}
