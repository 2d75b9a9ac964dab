const ACT = "(?:buy|sell|hold|accumulat|avoid|short|invest|trim|add)(?:e|m?ing)?";

/** Wording that tells a reader what to do. A company may still buy a rival, sell widgets and hold a meeting. */
const ADVICE = new RegExp(
  `\\b(?:${[
    "(?:we|I) (?:would |strongly )?(?:recommend|advise|suggest|rate)",
    "(?:investors|shareholders|readers|traders|you) (?:should|must|ought to|(?:may|might) (?:want|wish) to)",
    `(?:should|consider|time to|worth|recommend(?:s|ed)?) ${ACT}`,
    "(?:a|strong|rated|rating:|recommendation:|verdict:) (?:strong |clear )?(?:buy|sell|hold)(?![ -](?:back|off|out|on)\\b)",
    "(?:buy|sell|hold) (?:rating|recommendation|signal)",
    "(?<=^|[.!?:] |\\n)(?:buy|sell|hold|avoid|accumulate)(?: now| (?:the|this) (?:stock|shares|dips?)|(?=[.!]))",
    "(?:over|under)(?:weight|valued|priced)",
    "(?:will|should|likely to|set to|poised to) (?:outperform|underperform|soar|rally|double)",
    "price target|target price|buying opportunity|entry point|a bargain|top pick|must-own|take profits",
    "(?:good|great|attractive|compelling|safe) (?:buy|investment|bet|valuation)",
  ].join("|")})\\b`,
  "gi",
);

export function adviceIn(text: string): string[] {
  return [...new Set(text.replace(/[*_]/g, "").match(ADVICE))];
}
