import { humanReview } from "countersign";
import { cardOf } from "./card.js";
import { Draft } from "./draft.js";

const EDITED = "A reviewer has edited the draft by hand. Keep their wording, even where earlier feedback differs.";

const edit = {
  text: (draft: Draft): string => draft.text,
  apply: (draft: Draft, text: string): Draft => ({
    ...draft,
    text,
    feedback: [...draft.feedback.filter((point) => point !== EDITED), EDITED],
  }),
};

export const preview = humanReview({ id: "preview", subject: Draft, show: cardOf, edit, preview: true });
export const review = humanReview({ id: "review", subject: Draft, show: cardOf, edit });
