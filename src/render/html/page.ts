// What every page has: one file, with no script, that loads nothing and follows the reader's light or dark setting.
import { Html, tag } from './html.js';

/** A second line of defence, should any text ever get through unescaped. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

const STYLE = `
:root { color-scheme: light dark; --page: #f7f6f3; --card: #fff; --sunk: #f1f0ec; --line: #e0ddd5; --text: #22211e;
  --dim: #6b6860; --accent: #0b7285; --red: #c0332b; --green: #237a3b; --yellow: #946200; --magenta: #8a3fb0;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
@media (prefers-color-scheme: dark) {
  :root { --page: #151619; --card: #1e2024; --sunk: #17181b; --line: #33363d; --text: #e5e4e0; --dim: #9b9ca3;
    --accent: #55bfd2; --red: #ff8178; --green: #6fcf87; --yellow: #e3b341; --magenta: #cf9bf0; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 72rem; margin: auto; padding: 2rem 1rem 4rem; overflow-wrap: anywhere; }
h1 { margin: 0 0 .3rem; font-size: 1.6rem; line-height: 1.25; }
a { color: var(--accent); }
.card { margin: 1rem 0; padding: .9rem 1.1rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
.note { margin: .3rem 0; color: var(--dim); font-size: .875rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--line); text-align: left; }
.right { text-align: right; } .center { text-align: center; }
.dim { color: var(--dim); } .red { color: var(--red); } .green { color: var(--green); } .yellow { color: var(--yellow); }
.magenta { color: var(--magenta); } .cyan, .blue { color: var(--accent); }
`;

export const PAGE_END = '</main>\n</body>\n</html>\n';

export function pageStart(title: string, style: string): string {
  return tag`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Html(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="x-dns-prefetch-control" content="off">
<title>${title}</title>
<style>${new Html(STYLE + style)}</style>
</head>
<body>
<main>
`.markup;
}
