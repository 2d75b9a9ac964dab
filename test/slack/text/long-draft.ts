const section = (n: number): string => `## Part ${n}: launch notes 🚀

Release ${n} is **ready** for the _whole_ team 👩🏽‍💻, in Tokyo 🇯🇵 and Glasgow 🏴󠁧󠁢󠁳󠁣󠁴󠁿 alike. Run \`deploy --part ${n}\`, then read
[the guide](https://docs.example.com/part/${n}) for R&D's "before & after" figures.

1. Freeze branch b${n}
2. Tell support
   - [x] macros updated m${n}
   - [ ] rota agreed r${n}

| Plan | Seats | Price |
|:--|:-:|--:|
| Starter ✅ | ${n} | $${n * 9} |
| 企業 | ${n * 100} | $${n * 700} |

\`\`\`ts
if (part < ${n} && ready) console.log("shipped-${n}");
\`\`\`

> Sample quotation q${n} 👨‍👩‍👧‍👦

End of part ${n}.

`;

/** A little over 30,000 characters of Markdown with tables, code and emoji. Its last words are "That is all." */
export function longDraft(): string {
  let draft = "# The long announcement\n\n";
  for (let n = 1; draft.length < 30_000; n++) draft += section(n);
  return `${draft}That is all.`;
}
