import type { VNode } from "preact";
import { Icon, IconButton } from "../../../ui/icon.js";
import type { ShownMessage } from "../../protocol.js";
import { Blocks } from "../blocks/blocks.js";
import { formatDate } from "../blocks/dates.js";
import { Mrkdwn } from "../blocks/rich-text.js";
import { SharedFile } from "./attachments.js";
import { Avatar } from "./avatar.js";
import { useSession } from "./session.js";

export function MessageRow({ message, inThread }: { message: ShownMessage; inThread?: boolean }): VNode {
  const { screen, go, act } = useSession();
  const { channel, ts, blocks, replies, visibleTo } = message;
  const author = screen.names[message.user] ?? "Slackbot";
  const sentAt = new Date(Number(ts) * 1000);
  const openThread = (): void => go({ user: screen.user, place: channel, thread: message.thread_ts ?? ts });

  return (
    <article class={visibleTo ? "message note" : "message"} aria-label={`Message from ${author}`}>
      {visibleTo && (
        <p class="only-you">
          <Icon name="eye" /> Only visible to you
        </p>
      )}
      <Avatar name={author} isApp={message.user === screen.app.id} />
      <div class="message-body">
        <p class="byline">
          <strong>{author}</strong>
          {message.bot_id && <span class="badge">App</span>}
          <time dateTime={sentAt.toISOString()} title={formatDate(sentAt, "{date_long} at {time_secs}")}>
            {formatDate(sentAt, "{time}")}
          </time>
        </p>
        {blocks ? (
          <Blocks blocks={blocks} onPress={(button) => act({ type: "click", on: { channel, ts }, blocks, button })} />
        ) : (
          <Mrkdwn text={message.text} verbatim />
        )}
        {message.files?.map((file) => (
          <SharedFile key={file.id} file={file} />
        ))}
        {!inThread && replies > 0 && (
          <button type="button" class="replies" onClick={openThread}>
            <Icon name="reply" /> {replies === 1 ? "1 reply" : `${replies} replies`}
          </button>
        )}
      </div>
      {!inThread && !visibleTo && <IconButton icon="reply" label="Reply in thread" onClick={openThread} />}
    </article>
  );
}
